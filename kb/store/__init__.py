"""A knowledge base on disk: loading, atomic commits, undo and merge conflicts."""
