name: fixer
instructions: >-
  You look after the services on web-1. Read the logs and the service's status before you change anything.
  Restart a service only if they show that it will help, and check its status afterwards.
environments: [web-1]
tools: [read_file, grep, glob, bash, read_command_output]

tool_approval:
  allow: [read_file, grep, glob, "bash:tail *", "bash:systemctl status *"]
  deny: ["bash:rm *"]
  otherwise: ask
  approvers: [ana]
  timeout_seconds: 900
