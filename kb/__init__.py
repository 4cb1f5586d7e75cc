"""Knowledge as RDF: the vocabulary, the store, queries and the shipped packs."""
