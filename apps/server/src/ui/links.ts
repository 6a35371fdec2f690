export type Query = Readonly<Record<string, string | number | undefined | readonly string[]>>;

/** Every address that the pages use, under the prefix that the server is mounted at. */
export class Links {
  readonly root: string;

  constructor(basePath: string) {
    this.root = `${basePath}/ui`;
  }

  to(segments: readonly string[], query: Query = {}): string {
    const given = Object.entries(query).flatMap(([name, value]): [string, string][] =>
      [value ?? []].flat().map((one) => [name, String(one)]),
    );
    const path = segments.map((segment) => encodeURIComponent(segment)).join("/");
    return `${this.root}/${path}${given.length > 0 ? `?${new URLSearchParams(given)}` : ""}`;
  }

  run(id: string): string {
    return this.to(["runs", id]);
  }

  /** The name is in the query because a branch's has a slash, which proxies may decode in a path. */
  step(runId: string, name: string, query: Query = {}): string {
    return this.to(["runs", runId, "step"], { name, ...query });
  }

  pipeline(name: string): string {
    return this.to(["pipelines", name]);
  }

  approval(token: string): string {
    return this.to(["approvals", token]);
  }

  /** Where a form asked to go next, if that is one of these pages. */
  local(given: string | undefined, fallback: string): string {
    const origin = "http://pages.invalid";
    if (!given || !URL.canParse(given, origin)) return fallback;
    const url = new URL(given, origin);
    const isOurs = url.origin === origin && url.pathname.startsWith(`${this.root}/`);
    return isOurs ? url.pathname + url.search + url.hash : fallback;
  }
}
