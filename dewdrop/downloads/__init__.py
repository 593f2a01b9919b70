"""How a request is sent and how its answer is judged."""
