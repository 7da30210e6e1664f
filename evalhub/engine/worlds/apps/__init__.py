"""The apps of a simulated phone. Their tool names, arguments and states are those of Gaia2's scenario files."""
