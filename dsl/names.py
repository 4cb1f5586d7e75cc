"""An aspect's name as people read it, and as they type it back."""

import re

_NAMES = "HiFi", "PayPal", "WhatsApp", "WiFi", "YouTube"
_SPELLINGS = {name.lower(): name for name in (*_NAMES, "TV")}
_WHOLE = re.compile(rf"({'|'.join(_NAMES)}|^[a-z][A-Z][a-z]+)")  # and iPhone, eBay


def split_name(aspect: str) -> str:
    """LongWait as "long wait". An acronym stays as it is, and so does a name such as WiFi."""
    words = []
    for number, piece in enumerate(_WHOLE.split(aspect)):
        words += [piece] if number % 2 else _split_words(piece)
    return " ".join(words)


def display_name(aspect: str) -> str:
    """CustomerService as "Customer service"."""
    words = split_name(aspect) or aspect
    return words if words[1:2].isupper() else words[:1].upper() + words[1:]


def fold_name(name: str) -> str:
    """The same for SeatsAndComfort and "Seats and comfort"."""
    return re.sub(r"[ _]", "", name.casefold())


def _split_words(name: str) -> list[str]:
    kinds = "".join("A" if c.isupper() else "a" if c.isalnum() else " " for c in name)
    words = (name[slice(*word.span())] for word in re.finditer(r"A+(?!a)|A?a+", kinds))
    return [w if w[1:].isupper() else _SPELLINGS.get(w.lower(), w.lower()) for w in words]
