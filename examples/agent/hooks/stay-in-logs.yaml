description: By itself, read_file can read any file that the user can.
hooks:
  PreToolUse:
    - matcher: read_file|glob|grep
      hooks:
        - type: command
          command: node stay-in-logs.mjs
