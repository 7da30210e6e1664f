"""Coding tasks in Harbor's format: reading their folders, running them in a sandbox, and verifying the result."""
