"""Analysing the stored reviews or a slice of them, and asking questions of the findings."""
