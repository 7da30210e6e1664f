"""Whether a score can be believed: probes of the grader, scanners of rollouts, cues, and checks of scenarios."""
