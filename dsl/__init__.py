"""Rule and query text, to and from an immutable model."""
