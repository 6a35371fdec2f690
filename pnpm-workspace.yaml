packages:
  - packages/*
  - apps/*
  - examples

# Refuse any dependency, direct or not, that drops the oldest supported Node.
engineStrict: true
nodeVersion: 20.19.0
confirmModulesPurge: false
updateNotifier: false

# Nothing is compiled at install: these ship prebuilt or work without their addons.
ignoredBuiltDependencies:
  - "@photostructure/sqlite"
  - esbuild
  - msgpackr-extract
  - ssh2
ignoredOptionalDependencies:
  - "@mongodb-js/zstd"
  - cpu-features
  - nan
  - node-liblzma
