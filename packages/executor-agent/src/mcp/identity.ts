import manifest from "../../package.json" with { type: "json" };

/** How Stepgate introduces itself, as a client and as a server. */
export const IDENTITY: { readonly name: string; readonly version: string } = {
  name: "stepgate",
  version: manifest.version,
};
