"""Synthetic reviews with known planted effects."""
