name: explain-alert
description: Explains an alert, then drafts a hand-over note in the same conversation.
durable: true # After a crash, a step rejoins its run on OpenClaw.

steps:
  - name: explain
    executor: openclaw
    executor_config:
      agent: main
      session_key: "agent:main:alerts:{{ pipeline_run_id }}"
    timeout_seconds: 300
    confidence_threshold: 0.6
    prompt_template: |
      Alert for {{ metadata.host }}: {{ summary }}
      Name the likeliest cause. Change nothing. End your reply with JSON:
      {"confidence": <0 to 1>, "summary": "<one sentence>"}

  - name: hand-over
    executor: openclaw
    executor_config:
      agent: main
      session_key: "agent:main:alerts:{{ pipeline_run_id }}"
    timeout_seconds: 300
    confidence_threshold: 0.6
    prompt_template: |
      Now write a short note on this for the next person on call. End your reply with JSON:
      {"confidence": <0 to 1>, "summary": "<the note>"}
