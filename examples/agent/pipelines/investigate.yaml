name: investigate
description: Looks for an alert's cause in the logs, and drafts a status note if it is sure enough.

steps:
  - name: find-cause
    executor: agent
    executor_config:
      agent: log-reader
    timeout_seconds: 300
    confidence_threshold: 0.7
    prompt_template: |
      Alert for {{ metadata.service }}: {{ summary }}
      Find the likeliest cause, and give it in your JSON as "cause".

  # With no agent named, the step has the default model and only the in-memory sandbox.
  - name: draft-note
    executor: agent
    prompt_template: |
      Write a status note of two sentences for customers, as your summary. The cause: {{ steps.find_cause.cause }}
