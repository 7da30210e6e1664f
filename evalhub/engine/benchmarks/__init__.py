"""Benchmarks: published data sets, each with the protocol by which it is asked and graded."""
