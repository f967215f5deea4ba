"""The programs under measurement, each declared by a `NAME.client.json` beside its source."""
