"""Behaviour that is written once, and run in every language."""
