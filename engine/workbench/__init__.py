"""Seeing what rules do: on one sentence, on the stored reviews, and from one edit to the next."""
