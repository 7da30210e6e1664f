"""Sandboxes that are containers of Docker or podman."""
