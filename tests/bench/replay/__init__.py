"""A stand-in API server that replays seeded pods, then changes to them."""
