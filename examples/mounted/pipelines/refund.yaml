name: refund
stage: production
trigger:
  match: { event: refund.requested }
steps:
  - name: approve
    executor: human
    timeout_seconds: 86400
    on_low_confidence: abort
    prompt_template: "Refund order {{ metadata.order }}?"
