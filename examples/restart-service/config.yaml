auth:
  teams:
    - { name: payments, token: "${PAYMENTS_TOKEN}" }
  users:
    - { name: ana, role: approver, token: "${ANA_TOKEN}" }
    - { name: ben, role: approver, token: "${BEN_TOKEN}" }

guards:
  restarts:
    # The key reads the script's own argument, so no pipeline can restart a service under another key.
    rate_limit: { key: "{{ call.args[0] }}", max: 3, window_seconds: 3600 }
    # Each weekend, and a sale. The demo moves both, so that it works on any day.
    freezes:
      - { cron: "${FREEZE_CRON:-0 17 * * 5}", timezone: Europe/London, hours: 63 }
      - { from: "${FREEZE_FROM:-2027-11-25T00:00:00Z}", to: "${FREEZE_TO:-2027-11-30T00:00:00Z}" }
    requires_approval: true

security:
  # Any other variable's value is masked in records and logs.
  public_env: [SERVICES_URL, SERVICES_DIR, FREEZE_CRON, FREEZE_FROM, FREEZE_TO]

  # Pipelines can run only these scripts, and only while their checksums match.
  shell_steps:
    enabled: true
    scripts_dir: ./scripts
    allowed:
      - name: diagnose
        path: diagnose.sh
        sha256: ec26aa5e4ff96ac3eea46ea79a9ccab229985e9e5b836d20b7fd98180e43062a
        env: &env { PATH: "/usr/bin:/bin", SERVICES_DIR: "${SERVICES_DIR:-/srv}" }
      - name: restart
        path: restart.sh
        sha256: 870126e9fc8e2760d2e798b9541fea84eef9e280a6c9c2a271a2494336fb8084
        env: *env
        guards: [restarts]
      - name: roll-back
        path: roll-back.sh
        sha256: 95a34c239083cc98eb499ab2e72a60e78c0bbd5f6d29c288bdba15beb41153ea
        env: *env
