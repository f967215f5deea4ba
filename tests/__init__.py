"""Tests that span languages, and what all Python tests share."""
