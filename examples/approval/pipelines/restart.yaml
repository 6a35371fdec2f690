name: restart
description: Asks a person before it restarts a service.
# In testing, the default stage, the restart request is logged instead of sent.

steps:
  - name: approve
    executor: human
    timeout_seconds: 900
    on_low_confidence: abort
    prompt_template: |
      <b>Restart {{ labels.service }}?</b>
      {{ summary }}

  - name: restart
    executor: notify
    executor_config:
      url: ${RESTART_URL:-http://127.0.0.1:9000/restart}
      payload:
        service: "{{ labels.service }}"
        approved_by: "{{ steps.approve.decided_by }}"

notifications:
  notify:
    channel: log
    template: "{{ labels.service }} was left alone. {{ step_summary }}"
