/** How Stepgate introduces itself, as a client and as a server. A test holds the version to the package's. */
export const IDENTITY: { readonly name: string; readonly version: string } = { name: "stepgate", version: "0.1.0" };
