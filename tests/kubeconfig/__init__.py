"""kubectl and deckwatch, given the same kubeconfigs for a real server."""
