"""The recording proxy, through which an outside agent calls the run's model."""
