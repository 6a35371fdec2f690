# yaml-language-server: $schema=../schemas/pipeline.json
name: hello
description: Reports an event. If it is critical, asks a person and then restarts the service.
# In testing, notify steps are logged instead of sent. Set the two URLs before you change this to production.
stage: testing

steps:
  - name: report
    executor: notify
    executor_config:
      url: ${CHAT_URL:-http://127.0.0.1:9000/chat}
      payload:
        text: "{{ summary | default('Hello from Stepgate', true) }}"

  - name: approve
    when: severity == "critical"
    executor: human
    prompt_template: "{{ summary }}. Restart {{ labels.service }}?"
    timeout_seconds: 900
    on_low_confidence: abort

  - name: restart
    when: severity == "critical"
    executor: notify
    executor_config:
      url: ${RESTART_URL:-http://127.0.0.1:9000/restart}
      payload:
        service: "{{ labels.service }}"
