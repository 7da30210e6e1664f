"""Storing suites and reading their rows."""
