"""Reads Harbor's task folders, from a disk or from an archive."""
