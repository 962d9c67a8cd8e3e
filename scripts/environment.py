"""The checkout's own Python environment, made and filled on first use. It needs only Python."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FOLDER = ROOT / ".venv"
PROGRAMS = FOLDER / ("Scripts" if os.name == "nt" else "bin")


def run_in_environment(extra, *command, cwd=None):
    """Install Eigenloom with `extra` unless that is done, run a command, and exit as it does."""
    try:
        _install(extra)
        sys.exit(subprocess.call([str(PROGRAMS / command[0]), *command[1:]], cwd=cwd))
    except subprocess.CalledProcessError:
        sys.exit(f"Eigenloom could not be installed in {FOLDER}: the cause is above.")
    except KeyboardInterrupt:
        sys.exit(130)


def _install(extra):
    if sys.version_info < (3, 10):  # noqa: UP036
        sys.exit(f"Eigenloom needs Python 3.10 or later; this is {sys.version.split()[0]}.")
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    stamp = FOLDER / f"eigenloom-{extra}"
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing Eigenloom in {FOLDER} ...", flush=True)
    if not any(PROGRAMS.glob("pip*")):
        subprocess.check_call([sys.executable, "-m", "venv", str(FOLDER)])
    pip = [str(PROGRAMS / "python"), "-m", "pip", "--disable-pip-version-check", "--quiet"]
    subprocess.check_call([*pip, "install", "--editable", f".[{extra}]"], cwd=ROOT)
    stamp.write_text(wanted)
