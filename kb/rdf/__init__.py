"""Knowledge as RDF: the vocabulary, reading and writing, exchange and SPARQL."""
