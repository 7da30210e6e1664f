"""Database helpers that every feature shares: bulk writes, column values, outages and disk space."""
