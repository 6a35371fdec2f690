// These use the engine's internals, so their tarballs ask for its exact version. In the workspace they give a range,
// because changesets turns any release into a major one when it moves a peer out of its range.
const USE_INTERNALS = ["@stepgate/backend-postgres", "@stepgate/pipeline-test", "@stepgate/server"];

exports.hooks = {
  beforePacking(manifest) {
    if (USE_INTERNALS.includes(manifest.name)) manifest.peerDependencies["@stepgate/engine"] = manifest.version;
    // Some are private, and none is of use to whoever installs the package.
    return { ...manifest, devDependencies: undefined };
  },
};
