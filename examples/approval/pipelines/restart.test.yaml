pipeline: ./restart.yaml
cases:
  - name: an approved restart names the approver
    event: ../event.json
    steps:
      approve: { confidence: 1, summary: Approved, decided_by: on-call, takes_seconds: 600 }
      restart: { confidence: 1 }
    expect:
      status: completed
      steps:
        approve: { prompt: { contains: Restart checkout? } }
        restart: { config: { payload: { service: checkout, approved_by: on-call } } }

  - name: a rejected restart does not run
    event: ../event.json
    steps:
      approve: { confidence: 0, summary: Rejected., veto: Rejected }
    expect:
      status: aborted
      ran: [approve]
      notifications:
        - { key: notify, text: checkout was left alone. Rejected. }

  - name: silence is not a yes
    event: ../event.json
    steps:
      approve: { no_answer: true }
    expect: { status: failed, ran: [approve], reason: { contains: 900 s } }
