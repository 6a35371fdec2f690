# __PACKAGE__

A Stepgate executor. Its code is in `src/index.ts`, and `pipelines/try.yaml` shows a step that uses it.

```sh
npm install
npm test            # builds it, and runs the conformance kit
stepgate run try    # runs it in the engine
```
