{ "id": "evt-1", "incident": "inc-7", "state": "open", "title": "Disk full", "service": "checkout" }
