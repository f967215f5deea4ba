"""Spans, log fields, readiness checks and metrics, in each language."""
