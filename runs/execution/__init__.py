"""Planning, starting, resuming and deleting runs, and the jobs that generate and grade their rollouts."""
