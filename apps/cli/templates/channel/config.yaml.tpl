human_approval:
  default:
    channel: "__NAME__"
    "__NAME__":
      url: "${__ENV___URL}"
      token: "${__ENV___TOKEN}"
      room: ops

auth:
  users:
    # Who each person is in the service.
    - { name: ana, role: approver, ids: { "__NAME__": "1001" } }
