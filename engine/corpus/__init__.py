"""Reviews and their parses on disk, in a knowledge base's corpora folder."""
