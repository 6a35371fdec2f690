server:
  # Where jobs reach stepgate serve.
  public_url: "${PUBLIC_URL:-http://127.0.0.1:8000}"

executors:
  "__NAME__":
    url: "${__ENV___URL}"
    token: "${__ENV___TOKEN}"
