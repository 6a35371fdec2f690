pipeline: ./refund.yaml
cases:
  - name: an approval within the day counts
    event: { data: { order: 1042 } }
    steps:
      approve: { confidence: 1, takes_seconds: 80000 }
    expect:
      status: completed
      steps:
        approve: { prompt: Refund order 1042? }

  - name: a rejection aborts
    steps:
      approve: { confidence: 0, veto: Rejected }
    expect: { status: aborted }
