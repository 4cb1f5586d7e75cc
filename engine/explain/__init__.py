"""Explaining rules: why, find, draft, and the effect of an edit."""
