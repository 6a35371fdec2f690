import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { findProgram } from "./programs.js";

export interface SshdOptions {
  /** Lines for sshd_config, which win over the usual ones. */
  config?: string[];
  /** Default: ed25519 only. */
  hostKeyTypes?: string[];
}

export interface TestSshd {
  /** `user@127.0.0.1:port`, of a relay that can cut its connections. */
  address: string;
  port: number;
  /** sshd's own port, for measuring with no relay in between. */
  directPort: number;
  /** A private key that the server accepts. */
  identityFile: string;
  authorizedKeysFile: string;
  /** Public key lines, in the order of `hostKeyTypes`. */
  hostKeys: string[];
  /** An empty folder, which is HOME in each session. */
  home: string;
  /** The text of an environment file for this server. It keeps the SSH config of whoever runs the tests out. */
  environmentFile(id: string, workspaceDirectory?: string): string;
  log(): string;
  /** How many connections the relay has accepted. */
  connections(): number;
  /** How many of them are still open. */
  openConnections(): number;
  dropConnections(): void;
  stop(): Promise<void>;
}

export function findSshd(): string | undefined {
  return findProgram("sshd", "apt-get install openssh-server");
}

/** Makes a key pair, and gives its public line. */
export function makeSshKey(path: string, type = "ed25519", passphrase = ""): string {
  execFileSync("ssh-keygen", ["-q", "-t", type, "-N", passphrase, "-C", "test", "-f", path]);
  return readFileSync(`${path}.pub`, "utf8").trim();
}

/** OpenSSH's server on loopback, for the current user, with throwaway keys and HOME. The caller stops it. */
export async function startSshd({ config = [], hostKeyTypes = ["ed25519"] }: SshdOptions = {}): Promise<TestSshd> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "stepgate-sshd-")));
  const [home, identityFile, authorizedKeysFile] = [
    join(folder, "home"),
    join(folder, "id"),
    join(folder, "authorized"),
  ];
  mkdirSync(home);
  writeFileSync(authorizedKeysFile, `${makeSshKey(identityFile)}\n`);
  const hostKeys = hostKeyTypes.map((type) => makeSshKey(join(folder, `host_${type}`), type));
  if (process.getuid?.() === 0 && process.platform === "linux") mkdirSync("/run/sshd", { recursive: true });
  const lines = [
    ...config,
    ...hostKeyTypes.map((type) => `HostKey ${join(folder, `host_${type}`)}`),
    `AuthorizedKeysFile ${authorizedKeysFile}`,
    `SetEnv HOME=${home}`,
    "AuthenticationMethods publickey",
    "LogLevel VERBOSE",
    "PermitUserRC no",
    "PidFile none",
    "StrictModes no",
    ...(config.some((line) => line.startsWith("Subsystem")) ? [] : ["Subsystem sftp internal-sftp"]),
  ];

  let log = "";
  const { server, directPort } = await listen(join(folder, "config"), lines, (text) => {
    log += text;
  });
  const sockets = new Set<Socket>();
  const relay = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ host: "127.0.0.1", port: directPort, noDelay: true });
    sockets.add(client.on("error", () => {}).on("close", () => upstream.destroy()));
    client.pipe(upstream.on("error", () => client.destroy())).pipe(client);
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  const { port } = relay.address() as AddressInfo;
  const address = `${userInfo().username}@127.0.0.1:${port}`;
  const dropConnections = (): void => {
    for (const socket of sockets) socket.destroy();
  };
  return {
    address,
    port,
    directPort,
    identityFile,
    authorizedKeysFile,
    hostKeys,
    home,
    environmentFile: (id, workspaceDirectory = home) =>
      `id: ${id}\nkind: ssh\ndescription: A test server\nworkspace_directory: ${JSON.stringify(workspaceDirectory)}\nssh:\n  address: ${address}\n  config_file: false\n  identity_file: ${identityFile}\n  host_key: ${hostKeys[0]}\n`,
    log: () => log,
    connections: () => sockets.size,
    openConnections: () => [...sockets].filter((socket) => !socket.destroyed).length,
    dropConnections,
    stop: async () => {
      dropConnections();
      relay.close();
      if (server.kill()) await once(server, "exit");
      server.stderr?.destroy();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

async function listen(
  file: string,
  lines: string[],
  onLog: (text: string) => void,
  triesLeft = 3,
): Promise<{ server: ChildProcess; directPort: number }> {
  const probe = createServer();
  await once(probe.listen(0, "127.0.0.1"), "listening");
  const directPort = (probe.address() as AddressInfo).port;
  await once(probe.close(), "close");
  writeFileSync(file, [`ListenAddress 127.0.0.1:${directPort}`, ...lines, ""].join("\n"));

  const server = spawn(findSshd() ?? "sshd", ["-D", "-e", "-f", file], { stdio: ["ignore", "ignore", "pipe"] });
  let said = "";
  const listening = await new Promise<boolean>((resolve, reject) => {
    server.once("error", reject).once("close", () => resolve(false));
    server.stderr.setEncoding("utf8").on("data", (text: string) => {
      onLog(text);
      said = said.slice(-2000) + text;
      if (said.includes("Server listening")) resolve(true);
    });
  });
  if (listening) return { server, directPort };
  // Another program may have taken the port meanwhile.
  if (triesLeft > 1) return listen(file, lines, onLog, triesLeft - 1);
  throw new Error(`sshd did not start: ${said}`);
}
