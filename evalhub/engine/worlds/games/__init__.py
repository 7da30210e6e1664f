"""Games, scored on the actions that they take. A call that counts as one stores a `move` with its level."""
