server:
  workspace_directory: ./logs # where the local environment starts

executors:
  agent:
    default_model: anthropic/claude-sonnet-4-6
    providers:
      anthropic: { protocol: anthropic, api_key: "${ANTHROPIC_API_KEY}" }
      # For a local model, add this and set default_model to one that can call tools, such as ollama/qwen3.
      # ollama: { protocol: openai_chat, base_url: "http://127.0.0.1:11434/v1" }
