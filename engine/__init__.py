"""Corpora, matching, learning and analysis, with one API over them."""
