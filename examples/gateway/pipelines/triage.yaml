name: triage
description: Decides whether an alert is real, and if so looks for its cause.

steps:
  - name: assess
    executor: gateway
    executor_config:
      agent: sre-triage
      thinking_level: low
    timeout_seconds: 120
    retry: { attempts: 2 }
    prompt_template: |
      Alert for {{ metadata.service }}: {{ summary }}
      Check the metrics and decide whether users are affected. End your reply with JSON:
      {"confidence": <0 to 1>, "summary": "<one sentence>", "affected": <true or false>}

  - name: find-cause
    when: steps.assess.affected
    executor: gateway
    executor_config:
      agent: sre-triage
      trace_max_chars: 10000
    confidence_threshold: 0.8
    prompt_template: |
      A first look at {{ metadata.service }} found: {{ steps.assess.summary }}
      Find the likeliest cause. Change nothing. End your reply with JSON:
      {"confidence": <0 to 1>, "summary": "<the cause>", "next_step_context": "<what to do about it>"}
