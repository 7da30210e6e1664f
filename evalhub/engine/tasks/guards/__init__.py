"""The guards against cheating: what is hidden from an agent, and which of its changes the tests are not given."""
