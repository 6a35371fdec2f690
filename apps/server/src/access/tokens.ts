import { createHash, timingSafeEqual } from "node:crypto";
import { StepgateError } from "@stepgate/core";
import type { Settings } from "@stepgate/engine";
import type { Caller } from "./roles.js";

/** Who a token stands for. `auth.token` is a sender with no team. */
export type Holder =
  { readonly kind: "user"; readonly user: Caller } | { readonly kind: "sender"; readonly team: string | undefined };

interface Entry {
  readonly place: string;
  readonly digest: Buffer;
  readonly holder: Holder;
}

/** The configured tokens. Building it refuses one that is empty, unset or shared. */
export class Tokens {
  readonly #entries: Entry[] = [];
  readonly #unset: Holder[] = [];
  readonly #skipUnset: boolean;

  /** With `skipUnset`, a token whose variable is unset lets nobody in, and still counts as configured. */
  constructor(auth: Settings["auth"], { skipUnset = false } = {}) {
    this.#skipUnset = skipUnset;
    this.#add("auth.token", auth, { kind: "sender", team: undefined });
    for (const [index, team] of auth.teams.entries())
      this.#add(`auth.teams[${index}].token`, team, { kind: "sender", team: team.name });
    for (const [index, user] of auth.users.entries())
      this.#add(`auth.users[${index}].token`, user, { kind: "user", user: { name: user.name, role: user.role } });
  }

  get hasAny(): boolean {
    return this.#entries.length + this.#unset.length > 0;
  }

  get hasUsers(): boolean {
    return this.knowsUser || this.#unset.some(({ kind }) => kind === "user");
  }

  /** Whether some user's token would be recognised. */
  get knowsUser(): boolean {
    return this.#entries.some(({ holder }) => holder.kind === "user");
  }

  /** Compares digests, and all of them, so that the time taken says nothing of a token's length, text or place. */
  find(token: string): Holder | undefined {
    const digest = digestOf(token);
    return this.#entries.filter((entry) => timingSafeEqual(entry.digest, digest))[0]?.holder;
  }

  #add(place: string, section: { readonly token?: string }, holder: Holder): void {
    let written: string | undefined;
    try {
      written = section.token;
    } catch (unset) {
      if (!this.#skipUnset) throw badAuth((unset as Error).message);
      this.#unset.push(holder);
    }
    if (written === undefined) return;
    // A secret that was read from a file often ends in a newline, which no header can carry.
    const token = written.trim();
    if (token === "") throw badAuth(`${place} is empty. Give it a value, such as the output of: openssl rand -hex 24`);
    if (/[^\x20-\x7e]/.test(token)) throw badAuth(`${place} has a character that a header cannot carry. Use ASCII.`);
    const digest = digestOf(token);
    const same = this.#entries.find((entry) => entry.digest.equals(digest));
    if (same) throw badAuth(`${place} is the same as ${same.place}. Give each their own token.`);
    this.#entries.push({ place, digest, holder });
  }
}

function digestOf(token: string): Buffer {
  return createHash("sha256").update(token).digest();
}

function badAuth(message: string): StepgateError {
  return new StepgateError(message, { code: "bad_config" });
}
