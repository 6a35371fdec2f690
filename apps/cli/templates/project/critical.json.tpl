{ "summary": "Checkout is down", "severity": "critical", "labels": { "service": "checkout" } }
