# stepgate-executor-__NAME__

A Stepgate executor. Its code is in `src/index.ts`, and `pipelines/try.yaml` shows a step that uses it.

```sh
npm install
npm test            # builds it, and runs the conformance kit
stepgate run try    # runs it in the engine
```

To use it in a project, run `npm install PATH/TO/stepgate-executor-__NAME__` beside that project's `config.yaml`.

The `@stepgate/core` under `devDependencies` is a path on the machine that made this package. Change it on another
machine. People who install the package need only the range under `peerDependencies`.
