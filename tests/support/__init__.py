"""What the Python tests share: a real API server, and ways to disturb and observe it."""
