pipeline: ./triage.yaml
cases:
  - name: a real alert is looked into, after one retry
    event: ../event.json
    steps:
      assess:
        - { error: The connection closed. }
        - { confidence: 0.9, summary: One in ten checkouts fails., affected: true }
      find-cause: { confidence: 0.85, summary: The last deploy }
    expect:
      status: completed
      steps:
        assess: { calls: 2 }
        find-cause: { prompt: { contains: "checkout-api found: One in ten checkouts fails." } }

  - name: a harmless alert is not
    event: ../event.json
    steps:
      assess: { confidence: 0.9, affected: false }
    expect: { status: completed, ran: [assess] }

  - name: a doubtful cause escalates
    event: ../event.json
    steps:
      assess: { confidence: 0.9, affected: true }
      find-cause: { confidence: 0.79 }
    expect: { status: escalated, ran: [assess, find-cause] }
