"""Asks an installation to carry out operations, for the command line and the Python API. It loads no Django."""
