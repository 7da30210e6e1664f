"""Work as database rows: stages, leases, the fence, the meter, and what a job's handler must supply."""
