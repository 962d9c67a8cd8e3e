"""The remote-desktop peers, with their defaults, each showing a local program through a relay.

They are not charged for the mouse's events, nor for drawing any slider.
"""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import numpy as np
from PIL import ImageGrab

from scripts.bench.cases import DRAG, REST_SECONDS, pictures
from scripts.bench.relay import Relay

PACKAGES = (
    "xvfb tigervnc-standalone-server tigervnc-viewer xpra python3-pil python3-lz4 "
    "python3-rencode python3-gi-cairo dbus-x11"
)
_QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def desktop_bytes(model, gestures):
    """Return each peer's mean bytes for a gesture, both directions."""
    for program in ("Xvfb", "Xtigervnc", "xtigervncviewer", "xpra", "dbus-run-session"):
        if not shutil.which(program):
            raise SystemExit(f"{program} is missing. On Debian: apt-get install {PACKAGES}")
    weights = np.vstack([gestures[0].before, *(gesture.weights for gesture in gestures)])
    frames, sizes = pictures(model, weights), {}
    with tempfile.TemporaryDirectory() as folder:
        np.save(Path(folder, "frames.npy"), frames)
        for name, peer in {"X11": _x11, "TigerVNC": _tigervnc, "Xpra": _xpra}.items():
            with ExitStack() as stack:
                screen = f"{frames.shape[2]}x{frames.shape[1]}"
                # Across a network there is no shared memory for X11 to pass its pixels through.
                apart = ["-extension", "MIT-SHM"] * (name == "X11")
                far = _x_server(stack, "Xvfb", "-screen", "0", "1280x1024x24", *apart)
                relay, near = peer(stack, far, screen, folder)
                sizes[name] = _play(stack, near, relay, folder, len(gestures))
                assert _shows(far, frames[-1]), f"{name} did not show the last face"
    return sizes


def _shows(display, picture):
    import cv2

    screen = np.asarray(ImageGrab.grab(xdisplay=display))[..., 1]
    green = picture[..., 1] if picture.ndim == 3 else picture
    return cv2.matchTemplate(screen, green, cv2.TM_SQDIFF).min() / green.size < 3**2


def _play(stack, display, relay, folder, count):
    command = [sys.executable, "-m", "scripts.bench.peers.local_viewer", f"{folder}/frames.npy"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    settings = {
        "SDL_VIDEODRIVER": "x11",
        "SDL_VIDEO_WINDOW_POS": "0,0",
        "SDL_FRAMEBUFFER_ACCELERATION": "0",
        "PYGAME_HIDE_SUPPORT_PROMPT": "1",
    }
    viewer = stack.enter_context(_running(command, {"DISPLAY": display, **settings}, **pipes))
    assert viewer.stdout.readline()
    time.sleep(3)
    relay.take()
    for gesture in range(count):
        print(gesture * len(DRAG), (gesture + 1) * len(DRAG), file=viewer.stdin)
        assert viewer.stdout.readline()
        time.sleep(REST_SECONDS)
    return sum(relay.take()) / count


def _x11(stack, far, screen, folder):
    relay = stack.enter_context(Relay(f"/tmp/.X11-unix/X{far[1:]}"))
    return relay, f"127.0.0.1:{relay.port - 6000}"


def _tigervnc(stack, far, screen, folder):
    options = ["-geometry", screen, "-SecurityTypes", "None", "-rfbport", "-1"]
    near = _x_server(stack, "Xtigervnc", *options, "-rfbunixpath", f"{folder}/vnc")
    relay = stack.enter_context(Relay(f"{folder}/vnc"))
    command = ["xtigervncviewer", "-geometry", "+0+0", f"127.0.0.1::{relay.port}"]
    stack.enter_context(_running(command, {"DISPLAY": far, "HOME": folder}, **_QUIET))
    return relay, near


def _xpra(stack, far, screen, folder):
    near = _x_server(stack, "Xvfb", "-screen", "0", "1280x1024x24", "+extension", "Composite")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    # Debian's Xpra runs on the system's Python.
    settings = {"HOME": folder, "XDG_RUNTIME_DIR": folder, "PATH": os.defpath}
    # Without these it would start a whole desktop session, and pass pixels by shared memory.
    settings |= {"XPRA_DEFAULT_CONF_DIRS": folder, "XPRA_SYSTEM_CONF_DIRS": folder}
    unused = [
        "--mmap=no",
        f"--socket-dirs={folder}",
        "--mdns=no",
        "--pulseaudio=no",
        "--speaker=off",
        "--webcam=no",
        "--notifications=no",
    ]
    start = ["dbus-run-session", "--", "xpra", "start", near, "--use-display=yes", "--daemon=no"]
    listen = [f"--bind-tcp=127.0.0.1:{port}", "--html=off", "--systemd-run=no"]
    stack.enter_context(_running([*start, *listen, *unused], settings, **_QUIET))
    time.sleep(8)
    relay = stack.enter_context(Relay(f"127.0.0.1:{port}"))
    attach = ["dbus-run-session", "--", "xpra", "attach", f"tcp://{relay.address}", "--tray=no"]
    attach.append("--opengl=no")  # it paints nothing on a virtual screen
    stack.enter_context(_running([*attach, *unused], {"DISPLAY": far, **settings}, **_QUIET))
    time.sleep(5)
    return relay, near


def _x_server(stack, program, *options):
    """Start an X server, and return its display."""
    command = [program, "-displayfd", "1", "-nolisten", "tcp", "-noreset", *options]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    return f":{stack.enter_context(_running(command, {}, **pipes)).stdout.readline().strip()}"


@contextmanager
def _running(command, settings, **options):
    with subprocess.Popen(
        command, env=os.environ | settings, start_new_session=True, **options
    ) as process:
        try:
            yield process
        finally:
            os.killpg(process.pid, signal.SIGTERM)
            with suppress(subprocess.TimeoutExpired):
                process.wait(3)
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
