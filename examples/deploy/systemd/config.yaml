# Pipelines go in /etc/stepgate/pipelines, beside this file.
server:
  host: 127.0.0.1
  port: 8000
  shutdown_grace_seconds: 30
database:
  url: sqlite:////var/lib/stepgate/runs.db
conversations:
  directory: /var/lib/stepgate/conversations
auth:
  users:
    - { name: admin, role: admin, token: "${ADMIN_TOKEN}" }
