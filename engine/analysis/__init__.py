"""Which aspects move opinion, and which travel together."""
