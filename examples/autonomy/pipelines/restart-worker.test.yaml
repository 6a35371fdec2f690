pipeline: ./restart-worker.yaml

x-event: &event { labels: { alertname: QueueStalled, queue: emails } }
x-found: &found { confidence: 0.93, worker: emails-2, last_line: waiting for a lock }

cases:
  - name: a person who rejects it stops the restart
    event: *event
    steps: { diagnose: *found }
    answers:
      approve: { approval: { decision: reject, by: ana } }
    expect:
      status: aborted
      ran: [diagnose, approve]
      steps:
        approve: { prompt: { contains: Restart emails-2? } }

  - name: an approval with no person restarts the worker
    event: *event
    steps:
      diagnose: *found
      approve: { confidence: 1, decided_by: autonomy }
      restart: { confidence: 1 }
    expect:
      status: completed
      steps:
        restart: { prompt: emails-2 }

  - name: a guess is escalated before anyone is asked to approve it
    event: *event
    steps:
      diagnose: { <<: *found, confidence: 0.3 }
    expect: { status: escalated, ran: [diagnose] }
