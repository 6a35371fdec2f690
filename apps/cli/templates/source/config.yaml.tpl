sources:
  "__NAME__":
    type: "__NAME__"
    secret: "${__ENV___SECRET}"
    # The sample pipeline is in testing, which outside events skip without this.
    allow_testing: true
