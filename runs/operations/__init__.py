"""The Django app of worker heartbeats. Its label and migration are part of stored databases."""
