pipeline: ./change.yaml
cases:
  - name: an accepted change is deployed under its ticket
    event: { labels: { service: search } }
    steps:
      ask: { confidence: 1, ticket: CHG-1 }
      deploy: { confidence: 1 }
    expect:
      status: completed
      steps:
        ask: { config: { title: Deploy search } }
        deploy: { config: { payload: { ticket: CHG-1 } } }

  - name: a declined change is not
    steps:
      ask: { confidence: 0, veto: Declined }
    expect: { status: aborted, ran: [ask] }
