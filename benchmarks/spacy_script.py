"""The peer of `aspectry extract`: python spacy_script.py MODEL PATTERNS.json TEXTS.txt"""

import json
import sys
from pathlib import Path

import spacy
from spacy.matcher import DependencyMatcher

model, patterns, texts = map(Path, sys.argv[1:])
nlp = spacy.load(model, exclude=["ner"])
matcher = DependencyMatcher(nlp.vocab)
for name, each in json.loads(patterns.read_bytes()).items():
    matcher.add(name, each)
for doc in nlp.pipe(texts.read_text("utf-8").splitlines()):
    found = [[nlp.vocab.strings[key], doc[tokens[0]].idx] for key, tokens in matcher(doc)]
    print(json.dumps({"text": doc.text, "matches": found}))
