"""What a REPL line can be, other than a query. Importing a module here registers its verbs."""
