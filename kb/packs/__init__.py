"""The shipped rule packs. A knowledge base gets its own editable copies."""

from .catalogue import DEFAULT_PACKS, is_shipped, packs_of
from .installing import with_packs

__all__ = ["DEFAULT_PACKS", "is_shipped", "packs_of", "with_packs"]
