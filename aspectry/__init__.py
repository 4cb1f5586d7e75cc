"""Rule knowledge base for review analysis."""
