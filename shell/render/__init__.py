"""The results that read better as a drawing than as a table. Each has a table too."""
