auth:
  token: "${ALERT_TOKEN}" # for whatever posts the events
  users:
    - { name: ana, role: approver, token: "${ANA_TOKEN}" }

executors:
  agent:
    default_model: anthropic/claude-sonnet-4-6
    providers:
      anthropic:
        protocol: anthropic
        base_url: "${ANTHROPIC_URL:-https://api.anthropic.com/v1}"
        api_key: "${ANTHROPIC_API_KEY}"
