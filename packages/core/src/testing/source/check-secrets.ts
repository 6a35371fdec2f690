import { formatPath } from "../../config/check-config.js";
import type { Path } from "../../contract/json.js";
import { valueAt } from "../../running/plain-data.js";
import { readSample } from "../check-schema.js";
import type { SourceBench } from "./bench.js";

/** The texts in which `otherConfig` differs from `config` are the secrets. */
export async function checkSecrets(bench: SourceBench): Promise<void> {
  const { subject, findings, genuine } = bench;
  const other = await readSample(subject.type.configSchema, subject.otherConfig, "otherConfig");
  if (await bench.accepts("the request under otherConfig", genuine, bench.create(other)))
    findings.add("forgery", "verify accepts the request under otherConfig, which has another secret.");

  let method = "create";
  const onRead = (path: Path): void => findings.add("secrets", `${method} reads ${formatPath(path)}.`);
  const source = bench.create(watchSecrets(bench.config, other, onRead));
  method = "read";
  await bench.read(genuine, source);
}

function watchSecrets(value: unknown, other: unknown, onRead: (path: Path) => void, path: Path = []): unknown {
  const isList = Array.isArray(value);
  if (!isList && Object.getPrototypeOf(value ?? 0) !== Object.prototype) return value;
  const copy: object = isList ? [] : {};
  for (const [name, item] of Object.entries(value as object)) {
    const key = isList ? Number(name) : name;
    const counterpart = valueAt(other, [key]);
    const watched = watchSecrets(item, counterpart, onRead, [...path, key]);
    const get = (): unknown => {
      if (typeof item === "string" && typeof counterpart === "string" && item !== counterpart) onRead([...path, key]);
      return watched;
    };
    Object.defineProperty(copy, name, { get, enumerable: true });
  }
  return copy;
}
