"""The ontology and its SHACL shapes. `python -m aspectry.kb.rdf.ontology` writes them anew."""
