name: restart-worker
description: Finds the worker that holds up a queue, and restarts it once that is approved.
stage: production
trigger:
  match: { alertname: QueueStalled }

steps:
  # In a real pipeline this is an agent that reads the workers' logs.
  - name: diagnose
    executor: simulated-model
    confidence_threshold: 0.5
    prompt_template: |
      The queue {{ labels.queue }} has stalled. Which of its workers has hung?
      Your confidence is the chance that restarting that worker is right.

  - name: approve
    executor: human
    timeout_seconds: 1800
    on_low_confidence: abort
    prompt_template: |
      Restart {{ steps.diagnose.worker }}? Its last log line is "{{ steps.diagnose.last_line }}".
    executor_config:
      autonomy:
        trust_of: diagnose
        max_error: 0.1 # of the restarts that nobody is asked about, people would have rejected at most 10%
        audit: 0.2 # and one case in five still goes to a person

  # In a real pipeline this is an approved script or a webhook.
  - name: restart
    executor: simulated-restart
    prompt_template: "{{ steps.diagnose.worker }}"

notifications:
  autonomy_withdrawn:
    channel: log
    template: "{{ summary }}"
