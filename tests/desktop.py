"""A real X server with a real mouse and keyboard, for the window's tests and benchmark."""

import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from tests.servers import eventually


class Desktop:
    """Xvfb, on a display of its own. It has no window manager, so windows open at its corner."""

    def __init__(self, size):
        if sys.platform != "linux":
            pytest.skip("the real window is tested under Xvfb, on Linux")
        self.size = size
        self._folder = tempfile.TemporaryDirectory()
        screen = f"{size[0]}x{size[1]}x24"
        command = ["Xvfb", "-displayfd", "1", "-screen", "0", screen, "-fbdir", self._folder.name]
        self._process = subprocess.Popen(
            [*command, "-nocursor", "-noreset"],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        self.variables = {
            "DISPLAY": f":{self._process.stdout.readline().strip()}",
            "SDL_VIDEODRIVER": "x11",
            "SDL_VIDEO_WINDOW_POS": "0,0",
        }
        content = np.memmap(Path(self._folder.name, "Xvfb_screen0"), np.uint8, "r")
        self._screen = content[-4 * size[0] * size[1] :].reshape(size[1], size[0], 4)

    def xdotool(self, *arguments):
        command = ["xdotool", *map(str, arguments)]
        environment = os.environ | self.variables
        return subprocess.check_output(command, env=environment, timeout=60)

    def click(self, point, button=1):
        self.xdotool("mousemove", *point, "click", "--delay", 1, button)

    def keys(self, *keys):
        self.xdotool("key", "--delay", 4, "--", *keys)

    def pixels(self, box=None):
        """Return the (H, W, 3) pixels that the X server has in a box of (x, y, width, height)."""
        x, y, wide, tall = box or (0, 0, *self.size)
        return np.array(self._screen[y : y + tall, x : x + wide, 2::-1])

    @contextmanager
    def view(self, *arguments, **options):
        """Run `eigenloom view`, and yield its process at once."""
        command = [Path(sys.executable).with_name("eigenloom"), "view", *map(str, arguments)]
        with subprocess.Popen(command, env=os.environ | self.variables, **options) as process:
            try:
                yield process
            finally:
                process.kill()

    def on_window(self, name, *arguments):
        """Wait for the window, and apply an xdotool command to it."""
        search = ["xdotool", "search", "--onlyvisible", "--class", "eigenloom"]
        options = {"env": os.environ | self.variables, "stdout": subprocess.PIPE, "text": True}
        window, *_ = eventually(lambda: subprocess.run(search, **options).stdout.split())
        self.xdotool(name, window, *arguments)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.terminate()
        self._process.communicate()
        self._folder.cleanup()
