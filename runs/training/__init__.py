"""Training signal: rewards and advantages of stored runs, data sets, and training jobs."""
