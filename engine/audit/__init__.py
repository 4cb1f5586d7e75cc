"""Auditing an aspect: a person judges sampled sentences, which score the rules and mend them."""
