"""Webhooks, called by the real API server and directly."""
