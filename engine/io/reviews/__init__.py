"""Review files as people have them, to batches of clean reviews."""
