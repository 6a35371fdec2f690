# __PACKAGE__

A Stepgate executor for remote jobs. `src/index.ts` starts a job once, waits for its callback, and cancels the job if the
run is cancelled or the step times out. It talks to the small HTTP service in `fake-service.js`. Change both to fit your own.

```sh
npm install
npm test         # builds it, and runs the conformance kit against the fake
stepgate test    # runs it in the engine, with a made-up callback
```

`config.yaml` shows the keys that a project needs. A job posts `{"status": "succeeded"}` or `{"status": "failed"}` to its
`callback_url`, so `stepgate serve` must be running at `server.public_url`.
