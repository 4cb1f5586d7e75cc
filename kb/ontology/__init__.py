"""The ontology and its SHACL shapes. `python -m aspectry.kb.ontology` writes them anew."""
