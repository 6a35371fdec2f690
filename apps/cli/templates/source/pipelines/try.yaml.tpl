name: try
trigger:
  match: { source: "__NAME__" }
steps:
  - name: ask
    executor: human
    prompt_template: "{{ summary }} on {{ labels.service }}. Look into it?"
