name: try
# In testing, approvals go only to human_approval.testing.
stage: production
steps:
  - name: ask
    executor: human
    executor_config: { approvers: [ana] }
    prompt_template: Does this channel work?
