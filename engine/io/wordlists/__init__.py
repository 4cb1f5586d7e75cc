"""Word lists that people bring, read as lexicons."""
