pipeline: ./try.yaml
cases:
  - name: a job that succeeds completes the run
    answers:
      build:
        job: { value: { status: succeeded } }
    expect: { status: completed }

  - name: a job that never reports back fails the run
    answers:
      build:
        job: { no_answer: true }
    expect: { status: failed }
