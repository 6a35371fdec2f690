id: web-1
kind: ssh
description: The production web server. Its logs are in the working directory.
workspace_directory: /var/log
ssh:
  address: ops@web-1.example.com # your own machine, which must be in known_hosts
