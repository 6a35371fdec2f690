pipeline: ./investigate.yaml
cases:
  - name: the cause goes into the note's prompt
    event: ../event.json
    steps:
      find-cause: { confidence: 0.8, cause: The connection pool is full. }
      draft-note: { confidence: 0.9 }
    expect:
      status: completed
      steps:
        draft-note: { prompt: { contains: "The cause: The connection pool is full." } }

  - name: no note is drafted from a guess
    event: ../event.json
    steps:
      find-cause: { confidence: 0.5, cause: Perhaps the network }
    expect: { status: escalated, ran: [find-cause] }
