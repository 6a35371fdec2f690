name: host-check
description: Measures a host that an alert complains about, and reports to the desk.
stage: production
trigger:
  match: { alertname: HostSlow }

steps:
  - name: look-up
    executor: webhook
    executor_config:
      url: ${DESK_URL}/hosts/{{ labels.instance }}
      method: GET
      parse_json: true
    retry: { attempts: 3 }

  # One child run for each resource. The gate escalates unless two of the three could be measured.
  - fan_out:
      name: inspect
      over: "{{ steps.look_up.resources }}"
      as: resource
      executor: pipeline
      executor_config:
        pipeline: inspect-resource
        context:
          summary: "{{ resource.name }} of {{ labels.instance }}"
          metadata: { resource: "{{ resource }}" }
      join: weighted_average
      confidence_threshold: 0.6

  - name: open-ticket
    when: steps.inspect.results | selectattr('over_limit') | list
    executor: webhook
    executor_config:
      url: ${DESK_URL}/tickets
      parse_json: true
    prompt_template: |
      {"title": "{{ summary }}"}

  # Neither a "no" nor silence ends the run, but only a "yes" lets the next step run.
  - name: ask
    when: steps.look_up.operator_present
    executor: human
    prompt_template: |
      {% for reading in steps.inspect.results if reading.percent is defined -%}
      {{ reading.resource }} is at {{ reading.percent }}%.
      {% endfor -%}
      Add the names of the three largest processes to the report?
    timeout_seconds: 60
    on_low_confidence: proceed
    on_failure: continue

  - name: list-processes
    when: steps.ask.decision | default('none') == 'approved'
    executor: shell
    executor_config: { script: largest-processes }
    on_low_confidence: proceed

  - name: report
    executor: notify
    executor_config:
      url: ${DESK_URL}/reports
      payload:
        title: "[{{ severity }}] {{ summary }}"
        text: |
          {% for reading in steps.inspect.results if reading.percent is defined -%}
          {{ reading.resource }}: {{ reading.percent }}% ({{ reading.detail }}), {{ 'OVER' if reading.over_limit else 'within' }} its limit of {{ reading.limit }}%
          {% endfor -%}
          {% if steps.list_processes is defined and steps.list_processes.confidence == 1 -%}
          Largest processes: {{ steps.list_processes.next_step_context.splitlines() | join(', ') }}
          {% endif -%}
          {% if steps.open_ticket is defined %}Ticket {{ steps.open_ticket.id }} is open.{% else %}No ticket is needed.{% endif %}

notifications:
  escalate:
    channel: log
    template: "{{ labels.instance }} needs a person: {{ run_reason }}"
