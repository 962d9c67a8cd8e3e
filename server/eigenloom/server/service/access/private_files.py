"""Files that only their owner can read."""

import os
from pathlib import Path

import platformdirs

from eigenloom.formats.files import replacing


def state_folder() -> Path:
    """Return EIGENLOOM_STATE, or else the user's state folder. It may not exist yet."""
    chosen = os.environ.get("EIGENLOOM_STATE")
    return Path(chosen) if chosen else platformdirs.user_state_path("eigenloom", appauthor=False)


def write_private(path: Path, content: bytes) -> None:
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    with replacing(path, private=True) as partial:
        partial.write_bytes(content)
