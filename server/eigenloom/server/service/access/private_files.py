"""Files that only their owner can read."""

import os
from pathlib import Path

from eigenloom.formats.files import replacing, user_path


def state_folder() -> Path:
    """Return EIGENLOOM_STATE, or else the user's state folder. It may not exist yet."""
    if chosen := os.environ.get("EIGENLOOM_STATE"):
        return user_path(chosen)
    import platformdirs

    return platformdirs.user_state_path("eigenloom", appauthor=False)


def write_private(path: Path, content: bytes) -> None:
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    with replacing(path, private=True) as partial:
        partial.write_bytes(content)
