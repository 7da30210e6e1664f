"""The Outputs grid: several runs' replies, scenario by scenario."""
