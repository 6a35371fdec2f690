name: reindex
stage: production
steps:
  - name: reindex
    executor: job
    timeout_seconds: 600
    executor_config:
      url: ${JOBS_URL:-http://127.0.0.1:9100}
      task: Rebuild the search index
