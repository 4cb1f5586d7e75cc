"""The one reader of rows, under reviews, gold data and word lists."""
