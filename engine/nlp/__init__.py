"""spaCy pipelines, and parsed text as token columns."""
