"""Files that only their owner can read."""

import os
import sys
from pathlib import Path

import platformdirs

from eigenloom.formats.files import replacing


def state_folder() -> Path:
    """Return EIGENLOOM_STATE, or else the user's state folder. It may not exist yet."""
    chosen = os.environ.get("EIGENLOOM_STATE")
    return Path(chosen) if chosen else platformdirs.user_state_path("eigenloom", appauthor=False)


def write_private(path: Path, content: bytes) -> None:
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    with replacing(path) as partial:
        partial.touch(0o600)
        partial.write_bytes(content)
        if sys.platform != "win32" and os.geteuid() == 0 and path.exists():
            # After `sudo eigenloom-server token ...` the service must still be able to read it.
            os.chown(partial, path.stat().st_uid, path.stat().st_gid)
