import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { create } from "tar";
import { ROOT } from "../../src/workspace.js";

const STORE = join(ROOT, "node_modules/.pnpm");

/** Each locked third-party package, as its name and then its version. */
function lockedPackages() {
  const packages = new Map();
  for (const entry of readdirSync(STORE)) {
    const name = /^(@?[^@]+)@/.exec(entry)?.[1].replace("+", "/");
    const folder = name && join(STORE, entry, "node_modules", name);
    if (!folder || !existsSync(folder)) continue;
    const manifest = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    packages.set(name, (packages.get(name) ?? new Map()).set(manifest.version, { folder, manifest }));
  }
  return packages;
}

function tarballOf(folder) {
  const options = {
    cwd: folder,
    prefix: "package",
    gzip: { level: 0 },
    portable: true,
    sync: true,
    filter: (path) => !path.endsWith("node_modules/.bin"),
    // pnpm hard-links equal files, and npm does not unpack links.
    linkCache: Object.assign(new Map(), { get: () => undefined }),
  };
  return create(
    options,
    readdirSync(folder).map((name) => `./${name}`),
  ).read();
}

/**
 * An npm registry on loopback that serves what the lock file installed, and no Stepgate package. So an install that
 * needs a package which was not given to it fails, as it would for a user.
 */
export async function startRegistry() {
  const packages = lockedPackages();
  const server = createServer((request, response) => {
    const [name, version] = decodeURIComponent(request.url.slice(1)).split(/\/-\/(.*)\.tgz$/);
    const versions = packages.get(name);
    if (!versions) return response.writeHead(404).end("{}");
    // As the real one does, it lets a client keep what it has fetched, so each tarball is made once.
    response.setHeader("cache-control", "public, max-age=3600");
    if (version) return response.end(tarballOf(versions.get(version).folder));
    const described = [...versions].map(([number, { manifest }]) => [
      number,
      { ...manifest, dist: { tarball: `${url}${name}/-/${number}.tgz` } },
    ]);
    const body = { name, "dist-tags": { latest: described.at(-1)[0] }, versions: Object.fromEntries(described) };
    return response.setHeader("content-type", "application/json").end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}/`;
  return { url, close: () => server.close().closeAllConnections() };
}
