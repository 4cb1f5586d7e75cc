"""Changes to knowledge. Each rewrites only the text that it must."""
