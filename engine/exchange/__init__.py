"""RDF out and in, with the stored reviews and their mentions if asked."""
