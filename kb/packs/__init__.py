"""The shipped rule packs. A knowledge base gets its own editable copies."""

from .catalogue import DEFAULT_PACKS, is_shipped, pack_texts, packs_of
from .installing import with_packs

__all__ = ["DEFAULT_PACKS", "PACKS", "is_shipped", "pack_texts", "packs_of", "with_packs"]

PACKS = sorted({*packs_of("en"), *packs_of("pt")})
