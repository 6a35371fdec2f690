name: try
steps:
  - name: greet
    executor: "__NAME__"
    executor_config:
      who: "{{ labels.team | default('world') }}"
