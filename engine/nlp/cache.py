"""The user's cache folder, for models that were fetched and tables that were worked out."""

import os
from pathlib import Path


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("ASPECTRY_CACHE") or user_cache_path("aspectry")).expanduser()
