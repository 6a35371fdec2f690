pipeline: ./explain-alert.yaml
cases:
  - name: an explanation is followed by a note
    event: ../event.json
    steps:
      explain: { confidence: 0.7, summary: A scrub ran at the same time. }
      hand-over: { confidence: 0.9 }
    expect:
      status: completed
      ran: [explain, hand-over]
      steps:
        explain: { prompt: { contains: Alert for db-1 } }

  - name: a guess is not handed over
    event: ../event.json
    steps:
      explain: { confidence: 0.4 }
    expect: { status: escalated, ran: [explain] }
