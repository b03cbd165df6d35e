"""What all topics share in measuring and judging. `run` has the stages, and `rules` what a topic declares."""
