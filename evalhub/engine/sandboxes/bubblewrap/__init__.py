"""Sandboxes made with bubblewrap, from the host's own system."""
