"""Reading what runs have stored: rollouts, events, scores and each run's summary."""
