"""Learns rules that find terms, from gold data that marks them."""
