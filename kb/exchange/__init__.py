"""RDF out to other tools and in from them, and SPARQL."""
