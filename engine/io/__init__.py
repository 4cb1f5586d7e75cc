"""Files in: reviews, gold data and word lists."""
