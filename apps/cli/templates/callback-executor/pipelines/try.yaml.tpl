name: try
steps:
  - name: build
    executor: "__NAME__"
    timeout_seconds: 3600
    executor_config:
      task: "{{ labels.task | default('build') }}"
