# Pipelines go in the folder pipelines, beside this file.
server:
  host: 0.0.0.0
  port: 8000
  shutdown_grace_seconds: 30
database:
  url: postgresql://stepgate:${DATABASE_PASSWORD}@postgres:5432/stepgate
conversations:
  directory: /var/lib/stepgate/conversations
auth:
  users:
    - { name: admin, role: admin, token: "${ADMIN_TOKEN}" }
logging:
  format: json
