executors:
  openclaw:
    url: ${OPENCLAW_URL:-ws://127.0.0.1:18789/rpc}
    token: ${OPENCLAW_TOKEN}
    state_dir: .stepgate/openclaw
