"""Where downloads and other things that can be made again are kept."""

import os
from pathlib import Path

import platformdirs

from eigenloom.formats.files import user_path


def cache_folder() -> Path:
    """Return EIGENLOOM_CACHE, or else the user's cache folder. It may not exist yet."""
    chosen = os.environ.get("EIGENLOOM_CACHE")
    return (
        user_path(chosen) if chosen else platformdirs.user_cache_path("eigenloom", appauthor=False)
    )
