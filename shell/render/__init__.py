"""How results look on a terminal: tables, and the results that have a drawing of their own."""
