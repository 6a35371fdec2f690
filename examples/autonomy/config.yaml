human_approval:
  # The operator's switch. Without it people are always asked, and the page shows what would have happened.
  allow_autonomy: true
