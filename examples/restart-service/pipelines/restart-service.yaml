name: restart-service
description: Restarts a service that stays down, once a person agrees, and rolls it back if that does not help.
stage: production
trigger:
  match: { alertname: ServiceDown }
  # An alert that clears cancels the run, unless the restart is what cleared it.
  on_resolved: cancel
  cancel_before: restart
may_start: [ana, "team:payments"]
inputs:
  service: { type: string, enum: [checkout, cart], default: "{{ labels.service }}" }
  replicas: { type: integer, minimum: 1, maximum: 8, default: 2 }
  settle_seconds: { type: integer, minimum: 0, default: "{{ labels.settle_seconds | default(120) }}" }
concurrency_key: "{{ inputs.service }}"

steps:
  - name: settle
    executor: wait
    executor_config: { seconds: "{{ inputs.settle_seconds }}" }

  - name: diagnose
    executor: shell
    executor_config: { script: diagnose, args: ["{{ inputs.service }}"] }

  - name: choose
    executor: human
    timeout_seconds: 1800
    prompt_template: "{{ inputs.service }} is still down. {{ steps.diagnose.next_step_context }}"
    executor_config:
      approvers: [ana]
      options: [restart, restart_and_scale]
      fields:
        replicas: { type: integer, minimum: 1, maximum: 8, default: "{{ inputs.replicas }}" }
      remind_seconds: 300
      escalate: [{ after_seconds: 600, approvers: [ben] }]

  - name: restart
    executor: shell
    guards: [restarts]
    executor_config:
      script: restart
      args: ["{{ inputs.service }}", "{{ steps.choose.option }}", "{{ steps.choose.values.replicas }}"]

  - name: verify
    executor: webhook
    executor_config:
      url: ${SERVICES_URL}/health/{{ inputs.service }}
      method: GET
      parse_json: true
    # These services start within a second. Give a real one minutes.
    poll: { until: steps.verify.state == "up", every_seconds: 1, for_seconds: 15 }

finally:
  - name: roll-back
    executor: shell
    when: run_status != "completed" and steps.restart is started
    executor_config: { script: roll-back, args: ["{{ inputs.service }}"] }

  - name: report
    executor: notify
    executor_config:
      url: ${CHAT_URL}
      payload: { text: "{{ inputs.service }}: {{ run_status }}. {{ run_reason }}" }
