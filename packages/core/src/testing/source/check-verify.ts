import { BrokenRule } from "../findings.js";
import type { Request, SourceBench } from "./bench.js";
import { changedBodies, mangledValues, withHeader, wrongValue } from "./tamper.js";

export async function checkVerify(bench: SourceBench): Promise<void> {
  const { genuine, subject } = bench;
  const source = bench.create();
  for (const what of ["the genuine request", "the genuine request when it is sent again"]) {
    const refusal = await bench.refusalOf(what, genuine, source);
    // That it refuses forgeries too would prove nothing.
    if (refusal !== undefined) throw new BrokenRule("genuine", `verify refuses ${what}. ${refusal}`);
  }
  await expectRefused(bench, "the body {} with no headers", { bytes: Buffer.from("{}"), headers: {} });
  if (subject.signsBody !== false) {
    await expectRefused(bench, "an empty body", { ...genuine, bytes: new Uint8Array() });
    for (const bytes of changedBodies(genuine)) await expectRefused(bench, "a changed body", { ...genuine, bytes });
  }
  // With no other header, the proof is in the body.
  if (Object.keys(genuine.headers).some((name) => name !== "content-type")) await checkHeaders(bench);
}

/** The headers that carry the proof are found by trial: they are those in which a wrong value is refused. */
async function checkHeaders(bench: SourceBench): Promise<void> {
  const { genuine } = bench;
  let unsigned = genuine;
  for (const [name, value = ""] of Object.entries(genuine.headers)) {
    const isChecked = !(await bench.accepts(`a wrong ${name} header`, withHeader(genuine, name, wrongValue(value))));
    // A sender may give two proofs, of which either will do.
    const isNeeded = !(await bench.accepts(`a missing ${name} header`, withHeader(genuine, name, undefined)));
    if (isChecked) unsigned = withHeader(unsigned, name, undefined);
    for (const [how, mangled] of Object.entries(mangledValues(value))) {
      const [what, request] = [`${how} ${name} header`, withHeader(genuine, name, mangled)];
      await (isChecked && isNeeded ? expectRefused(bench, what, request) : bench.accepts(what, request));
    }
  }
  if (unsigned !== genuine) return checkUnsigned(bench, unsigned);
  bench.findings.add(
    "forgery",
    "verify accepts a wrong value in each header. If the proof is in the body, give the request no header but content-type.",
  );
}

/** A source may fall back on a second proof, which shows itself only once the first is gone. */
async function checkUnsigned(bench: SourceBench, request: Request): Promise<void> {
  const what = "the request without its signature";
  if (!(await bench.accepts(what, request))) return;
  for (const [name, value = ""] of Object.entries(request.headers)) {
    if (!(await bench.accepts(`a wrong ${name} header`, withHeader(request, name, wrongValue(value)))))
      return checkUnsigned(bench, withHeader(request, name, undefined));
  }
  bench.findings.add("forgery", `verify accepts ${what}.`);
}

async function expectRefused(bench: SourceBench, what: string, request: Request): Promise<void> {
  if (await bench.accepts(what, request)) bench.findings.add("forgery", `verify accepts ${what}.`);
}
