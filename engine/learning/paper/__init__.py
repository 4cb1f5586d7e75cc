"""The four methods of Machado, Pardo, Ruiz and Di Felippo."""
