pipeline: ./host-check.yaml

x-alert: &alert { event: ../alert.json, source: alertmanager }

# "measure" and "file" are steps of inspect-resource, which runs once for each resource.
x-healthy: &healthy
  look-up:
    confidence: 1
    operator_present: true
    resources: [{ name: disk, limit: 90 }, { name: memory, limit: 90 }, { name: cpu, limit: 90 }]
  measure: { confidence: 1, percent: 40, detail: fine }
  file: &reading { confidence: 1, resource: disk, percent: 40, limit: 90, detail: fine, over_limit: false }
  ask: { no_answer: true }
  report: { confidence: 1 }

cases:
  - name: a healthy host is reported, although nobody answers
    <<: *alert
    steps: *healthy
    expect:
      status: completed
      ran: [look-up, inspect, ask, report]
      steps:
        report: { config: { payload: { text: { contains: No ticket is needed. } } } }

  - name: a full disk opens a ticket, and a yes adds the processes
    <<: *alert
    steps:
      <<: *healthy
      inspect/0/file: { <<: *reading, percent: 97, over_limit: true }
      open-ticket: { confidence: 1, id: 7 }
      ask: { confidence: 1, decision: approved }
      list-processes: { confidence: 1, next_step_context: "postgres\nnode" }
    expect:
      status: completed
      steps:
        report:
          config:
            payload:
              text: { contains: ["97% (fine), OVER", "postgres, node", Ticket 7 is open.] }

  - name: two failed measurements escalate
    <<: *alert
    steps:
      <<: *healthy
      inspect/0/measure: { confidence: 0 }
      inspect/2/measure: { confidence: 0 }
    expect:
      status: escalated
      ran: [look-up, inspect]
      notifications:
        - { key: escalate, text: { contains: localhost needs a person } }
