"""Looking after an installation: its health, users and backups."""
