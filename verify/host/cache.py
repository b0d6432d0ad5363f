"""The user's cache, which is never inside a project or a report."""

import os
from pathlib import Path


def cache_dir() -> Path:
    if chosen := os.environ.get("VERIFY_CACHE"):
        return Path(chosen).expanduser().absolute()
    from platformdirs import user_cache_path

    return user_cache_path("verified-measures", appauthor=False)
