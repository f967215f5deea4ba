"""Tools for developing deckwatch. Run them from the repository root: `python -m tools.NAME`."""
