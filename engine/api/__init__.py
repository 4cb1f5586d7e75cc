"""The Python API. Each module adds one area's methods, and imports what is heavy only on use."""
