"""A stand-in API server that replays seeded pods, then one change to each."""
