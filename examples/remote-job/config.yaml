server:
  # Where jobs reach `stepgate serve`.
  public_url: ${PUBLIC_URL:-http://127.0.0.1:8000}
