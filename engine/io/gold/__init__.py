"""Gold data, from each format that people keep it in."""
