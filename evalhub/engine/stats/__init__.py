"""Statistics on plain numbers: intervals, paired tests, agreement and distributions."""
