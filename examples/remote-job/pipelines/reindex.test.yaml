pipeline: ./reindex.yaml
cases:
  - name: a job that succeeds completes the run
    answers:
      reindex: { job: { value: { exit_code: 0 } } }
    expect: { status: completed }

  - name: a job that fails is escalated
    answers:
      reindex: { job: { value: { exit_code: 2 } } }
    expect:
      status: escalated
      steps: { reindex: { output: { exit_code: 2 } } }

  - name: a job that never reports fails the run
    answers:
      reindex: { job: { no_answer: true } }
    expect: { status: failed }
