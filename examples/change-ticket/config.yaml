executors:
  ticket:
    folder: .stepgate/tickets
