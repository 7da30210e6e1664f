"""Webhooks: their operations, and sending the events that `runs/jobs/deliveries.py` records."""
