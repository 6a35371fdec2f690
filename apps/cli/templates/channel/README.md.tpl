# __PACKAGE__

A Stepgate approval channel. `src/index.ts` posts each approval to a room, shows its votes and outcome, and listens for
clicks. It talks to the small HTTP service in `fake-service.js`. Change both to fit your own.

```sh
npm install
npm test             # builds it, and runs the conformance kit against the fake
stepgate validate    # loads it in the engine
```

`config.yaml` shows the keys that a project needs. Once its variables point at your service, `stepgate run try` asks for
an approval there.
