{
  "name": "__PACKAGE__",
  "version": "0.1.0",
  "description": "The __NAME__ __NOUN__ for Stepgate",
  "type": "module",
  "engines": { "node": ">=20.19" },
  "files": ["dist"],
  "exports": { ".": { "types": "./dist/index.d.ts", "default": "./dist/index.js" } },
  "stepgate": { "contract": 1, "__MANIFEST_KEY__": ["__NAME__"] },
  "scripts": {
    "build": "tsc",
    "test": "tsc && node --test",
    "prepack": "tsc"
  },
  "dependencies": { "zod": "__ZOD_RANGE__" },
  "peerDependencies": { "@stepgate/core": "__CORE_RANGE__" },
  "devDependencies": {
    "@stepgate/core": __CORE_LINK__,
    "@types/node": "^20.19.0",
    "typescript": "~5.9.3"
  }
}
