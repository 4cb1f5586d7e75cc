"""Gold data, its measures, and the learners of extraction rules."""
