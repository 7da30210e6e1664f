"""Worlds that move on while the agent works: apps, a graph of events, and a discrete-event clock."""
