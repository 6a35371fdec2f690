import { setTimeout as sleep } from "node:timers/promises";
import { lenient, RpcSocket } from "@stepgate/agent-socket";
import { isStepgateError, StepgateError } from "@stepgate/core";
import pLimit, { type LimitFunction } from "p-limit";
import { z } from "zod";
import { type Credentials, connectParams } from "./connect-params.js";
import { missingIdentityFile, readIdentityFiles } from "./identity-files.js";
import { OwnDevice } from "./own-device.js";
import { explainHandshakeRefusal } from "./refusals.js";
import { folderOf, type OpenClawSettings, peerOf, SECTION } from "./settings.js";

const BASIC_SCOPES: readonly string[] = ["operator.read", "operator.write"];
const ADMIN_SCOPE = "operator.admin";
/** OpenClaw limits how many sockets from one address may be waiting to sign in. */
const HANDSHAKES_AT_ONCE = 8;
const TRIES_WHILE_STARTING = 30;
/** The errors that other credentials may get past. */
const CREDENTIAL_ERRORS: readonly string[] = ["unauthorized", "missing_scope", "pairing_required", "bad_identity"];

const strings = lenient(z.array(z.string()));
const challengeSchema = z.object({ nonce: z.string().catch(""), ts: z.number().catch(() => Date.now()) });
const helloSchema = z.object({
  protocol: z.number().catch(4),
  server: lenient(z.object({ version: z.string() })),
  features: lenient(z.object({ methods: strings })),
  auth: lenient(z.object({ deviceToken: lenient(z.string()), scopes: strings })),
});

export interface Connection {
  readonly socket: RpcSocket;
  readonly hello: z.infer<typeof helloSchema>;
  /** By the server's clock. */
  readonly openedAt: number;
}

/** Opens signed-in sockets. It reads its files each time, so that they can be put in place while the service runs. */
export class Connector {
  readonly #handshakes: LimitFunction = pLimit(HANDSHAKES_AT_ONCE);
  readonly #pairings: LimitFunction = pLimit(1);

  constructor(
    private readonly settings: OpenClawSettings,
    private readonly baseFolder: string,
  ) {}

  findSetupProblem(): string | undefined {
    const missing = missingIdentityFile(folderOf(this.settings, "identity_dir", this.baseFolder));
    if (!missing || this.#ownDevice().paired() || this.settings.token) return undefined;
    return (
      `The openclaw executor cannot sign in: ${missing} does not exist. Set ${SECTION}.token to OpenClaw's ` +
      `gateway.auth.token, or ${SECTION}.identity_dir to the identity files of an older OpenClaw.`
    );
  }

  /** Tries OpenClaw's identity files, then Stepgate's own device token, then pairing with the shared token. */
  connect(asAdmin: boolean, signal: AbortSignal): Promise<Connection> {
    const scopes = asAdmin ? [...BASIC_SCOPES, ADMIN_SCOPE] : BASIC_SCOPES;
    const refusedTokens = new Set<string>();
    let refusal: StepgateError | undefined;

    const tryWith = async (find: () => Credentials | undefined): Promise<Connection | undefined> => {
      try {
        const credentials = find();
        if (!credentials || refusedTokens.has(credentials.token)) return undefined;
        refusedTokens.add(credentials.token);
        return await this.#signIn(credentials, scopes, signal);
      } catch (error) {
        if (!isStepgateError(error) || !CREDENTIAL_ERRORS.includes(error.code)) throw error;
        refusal = error;
        return undefined;
      }
    };
    const fromFiles = (): Credentials | undefined =>
      readIdentityFiles(folderOf(this.settings, "identity_dir", this.baseFolder));
    const fromPairing = (): Credentials | undefined => {
      const paired = this.#ownDevice().paired();
      // OpenClaw counts refused tokens towards a lock-out, so one that is known to be too narrow is not offered.
      return asAdmin && !paired?.scopes.includes(ADMIN_SCOPE) && this.settings.token ? undefined : paired;
    };

    return inTurn(this.#handshakes, signal, async () => {
      const known = (await tryWith(fromFiles)) ?? (await tryWith(fromPairing));
      if (known) return known;
      const { token } = this.settings;
      if (!token) throw refusal ?? new StepgateError(`${this.findSetupProblem()}`, { code: "not_configured" });
      // Another step may have paired while this one waited for its turn.
      return inTurn(
        this.#pairings,
        signal,
        async () => (await tryWith(fromPairing)) ?? this.#pair(token, scopes, signal),
      );
    });
  }

  async #pair(sharedToken: string, scopes: readonly string[], signal: AbortSignal): Promise<Connection> {
    const device = this.#ownDevice();
    const connection = await this.#signIn(await device.forPairing(sharedToken), scopes, signal);
    const { deviceToken, scopes: granted = [...scopes] } = connection.hello.auth ?? {};
    try {
      if (deviceToken) await device.saveToken(deviceToken, granted);
      return connection;
    } catch (error) {
      await connection.socket.close();
      throw error;
    }
  }

  async #signIn(credentials: Credentials, scopes: readonly string[], signal: AbortSignal): Promise<Connection> {
    for (let tries = 1; ; tries++) {
      let openedAt = 0;
      const { socket, reply } = await RpcSocket.connect(peerOf(this.settings), this.settings, signal, (payload) => {
        const challenge = challengeSchema.parse(payload);
        openedAt = challenge.ts;
        return connectParams(credentials, scopes, challenge);
      });
      if (reply.ok) return { socket, hello: helloSchema.parse(reply.payload), openedAt };
      await socket.close();
      if (reply.error.code !== "UNAVAILABLE" || tries === TRIES_WHILE_STARTING) {
        throw explainHandshakeRefusal(reply.error);
      }
      await sleep(Math.min(reply.error.retryAfterMs ?? 500, 2000), undefined, { signal });
    }
  }

  #ownDevice(): OwnDevice {
    return new OwnDevice(folderOf(this.settings, "state_dir", this.baseFolder), peerOf(this.settings).url);
  }
}

/** An abort ends only the wait for a turn. A task that has begun is heard out, or its connection would be left open. */
function inTurn(limit: LimitFunction, signal: AbortSignal, task: () => Promise<Connection>): Promise<Connection> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const giveUp = (): void => reject(signal.reason);
    signal.addEventListener("abort", giveUp);
    limit(() => {
      signal.removeEventListener("abort", giveUp);
      signal.throwIfAborted();
      return task();
    }).then(resolve, reject);
  });
}
