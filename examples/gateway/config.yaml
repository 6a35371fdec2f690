executors:
  gateway:
    url: ${GATEWAY_URL}
    token: ${GATEWAY_TOKEN}
