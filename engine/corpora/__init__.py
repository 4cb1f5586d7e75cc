"""Reviews from files, parsed once and kept as token columns."""
