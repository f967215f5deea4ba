"""Runs deckwatch and its peers side by side against a replay server."""
