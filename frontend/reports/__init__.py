"""A report on some runs: one HTML file that opens with no server and no network."""
