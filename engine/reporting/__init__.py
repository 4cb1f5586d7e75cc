"""Findings for people: sentences in their language, quotes and charts."""
