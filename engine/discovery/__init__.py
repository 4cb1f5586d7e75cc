"""Aspects, keywords and opinion words, proposed from the reviews themselves."""
