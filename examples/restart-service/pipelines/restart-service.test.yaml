pipeline: ./restart-service.yaml

x-steps: &steps
  diagnose: { confidence: 1, next_step_context: It ran out of memory. }
  choose: { confidence: 1, option: restart }
  restart: { confidence: 1 }
  verify: { confidence: 1, state: up }
  roll-back: { confidence: 1 }
  report: { confidence: 1 }

x-alert: &alert
  source: alertmanager
  event: ../alert.json
  steps: *steps

cases:
  - name: an alert that clears during the wait asks nobody
    <<: *alert
    meanwhile: [{ do: resolve, after_seconds: 60 }]
    expect:
      status: cancelled
      ran: [settle, report]
      steps:
        report: { config: { payload: { text: "checkout: cancelled. The alert was resolved." } } }

  - name: an approved restart is verified, although it clears its own alert
    <<: *alert
    steps:
      <<: *steps
      choose: { confidence: 1, option: restart_and_scale, values: { replicas: 3 } }
      verify: [{ error: Connection refused }, { confidence: 1, state: down }, { confidence: 1, state: up }]
    meanwhile: [{ do: resolve, during: verify }]
    expect:
      status: completed
      ran: [settle, diagnose, choose, restart, verify, report]
      steps:
        choose: { prompt: checkout is still down. It ran out of memory. }
        restart: { config: { args: [checkout, restart_and_scale, "3"] } }
        verify: { calls: 3 }

  - name: a service that never becomes healthy is rolled back
    <<: *alert
    steps: { <<: *steps, verify: { confidence: 1, state: down } }
    expect:
      status: failed
      ran: [settle, diagnose, choose, restart, verify, roll-back, report]
      steps:
        report: { config: { payload: { text: { contains: steps.verify.state is "down" } } } }

  - name: a rejection restarts nothing
    <<: *alert
    steps: { <<: *steps, choose: { confidence: 0, veto: Rejected } }
    expect: { status: escalated, ran: [settle, diagnose, choose, report] }

  - name: a cancel after the restart rolls it back
    <<: *alert
    meanwhile: [{ do: cancel, during: verify }]
    expect:
      status: cancelled
      steps: { roll-back: { status: completed }, report: { status: completed } }

  - name: a fourth restart in an hour is refused
    <<: *alert
    used_up: [restarts]
    expect:
      status: escalated
      reason: { contains: limit of 3 in 3600 s for "checkout" }
      steps: { restart: { calls: 0 }, roll-back: { status: skipped } }

  - name: a restart on a Saturday is refused until Monday
    <<: *alert
    now: 2030-01-05T12:00:00Z
    expect:
      status: escalated
      reason: { contains: [freeze, next allowed at 2030-01-07T08:00] }
      steps: { restart: { calls: 0 }, roll-back: { status: skipped } }

  - name: a pause holds an approved restart until it ends
    <<: *alert
    meanwhile: [{ do: pause, during: choose, for_seconds: 3600 }]
    expect: { status: completed, took_seconds: 3720 }

  - name: ben can decide once ana has been silent for ten minutes
    <<: *alert
    steps:
      {
        diagnose: { confidence: 1 },
        restart: { confidence: 1 },
        verify: { confidence: 1, state: up },
        report: { confidence: 1 },
      }
    answers:
      choose:
        approval: { decision: approve, by: ben, option: restart, takes_seconds: 700 }
    expect:
      status: completed
      steps: { choose: { output: { decided_by: ben } } }
