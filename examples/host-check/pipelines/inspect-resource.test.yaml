pipeline: ./inspect-resource.yaml
cases:
  - name: a reading is filed
    event: &disk { data: { resource: { name: disk, limit: 90 } } }
    steps:
      measure: { confidence: 1, percent: 42, detail: 58 GB free }
      file: { confidence: 1 }
    expect:
      status: completed
      steps:
        measure: { config: { args: [disk] } }
        file: { prompt: { contains: '"percent": 42' } }

  - name: a failed measurement is not
    event: *disk
    steps:
      measure: { confidence: 0 }
    expect: { status: aborted, ran: [measure] }
