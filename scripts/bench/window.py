"""The window as a person meets it: `eigenloom view` under Xvfb, watched in the X server's pixels.

It needs Xvfb and xdotool.
"""

import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
from PIL import Image, ImageOps

from eigenloom.client.graphics.box import Box
from eigenloom.client.window.layout import Layout, lay_out
from eigenloom.server.photos.sets.orl import builtin_faces
from eigenloom.server.space.fitting.fit import fit_model
from eigenloom.server.space.model_file import save_model
from scripts.bench.rows import Row
from tests.desktop import Desktop
from tests.servers import ServerProcess, eventually

SCREEN = (1920, 1080)
SHAPE = (640, 512, 3)
FACES = 101  # which leaves 100 eigenvectors
STARTS = 5
MOVES = 750
IDLE_S = 5.0


def rows():
    layout = lay_out(SCREEN, SHAPE, FACES - 1, canvases=5)
    with tempfile.TemporaryDirectory() as folder:
        _write_model(Path(folder, "large.safetensors"))
        with ServerProcess(folder) as server, Desktop(SCREEN) as desktop:
            arguments = server.address, "--size", "{}x{}".format(*SCREEN)
            starts = [_first_picture_s(desktop, layout, arguments) for _ in range(STARTS)]
            with desktop.view(*arguments) as process:
                eventually(lambda: _shows_a_face(desktop, layout.canvases[-1].picture))
                one = _drag(desktop, layout, slider=4, watched=0)
                for canvas in layout.canvases[1:]:
                    desktop.click(canvas.check.centre)
                five = _drag(desktop, layout, slider=9, watched=4)
                idle = _idle_percent(process.pid)
    case = "five of 512 x 640 colour"
    yield Row("Command to first picture", case, statistics.median(starts), "s", at_most=1)
    yield Row("Dragging, with 80 sliders", case, one, "fps", at_least=60)
    yield Row("The same, with all five faces moving", case, five, "fps", at_least=60)
    yield Row("CPU while idle", case, idle, "%")


def _write_model(path: Path) -> None:
    """The built-in faces, enlarged and tinted. What the window does depends only on their size."""
    faces = builtin_faces()
    enlarged = (Image.fromarray(face).resize(SHAPE[1::-1]) for face in faces.pixels[::3][:FACES])
    pixels = np.stack([ImageOps.colorize(face, "#100818", "#ffe0c0") for face in enlarged])
    save_model(fit_model(pixels, faces.names[::3][:FACES]), path)


def _line(desktop: Desktop, picture: Box) -> np.ndarray:
    return desktop.pixels((picture.x, picture.centre[1], picture.width, 2))


def _shows_a_face(desktop: Desktop, picture: Box) -> bool:
    return len(np.unique(_line(desktop, picture))) > 8


def _first_picture_s(desktop: Desktop, layout: Layout, arguments: tuple[str, ...]) -> float:
    pictures = [canvas.picture for canvas in layout.canvases]
    eventually(lambda: not any(_shows_a_face(desktop, picture) for picture in pictures))
    started = time.perf_counter()
    with desktop.view(*arguments):
        eventually(lambda: _shows_a_face(desktop, pictures[0]))
        return time.perf_counter() - started


def _drag(desktop: Desktop, layout: Layout, slider: int, watched: int) -> float:
    """Count the pictures a second that reach the screen while the mouse reports at over 200 Hz."""
    track, picture = layout.sliders[slider].track, layout.canvases[watched].picture
    time.sleep(1)
    desktop.xdotool("mousemove", *track.centre, "mousedown", 1, "sleep", 1)
    reach = track.width * 2 // 3
    moves = []
    for n in range(MOVES):
        x = track.x + track.width // 6 + abs((n + reach // 2) % (2 * reach) - reach)
        moves += ["mousemove", x, track.centre[1], "sleep", 0.004]
    with ThreadPoolExecutor(1) as pool:
        started, mouse = time.perf_counter(), pool.submit(desktop.xdotool, *moves)
        frames, last = 0, _line(desktop, picture)
        while not mouse.done():
            time.sleep(0.002)
            line = _line(desktop, picture)
            frames, last = frames + (not np.array_equal(line, last)), line
        elapsed = time.perf_counter() - started
        mouse.result()
    desktop.xdotool("mouseup", 1)
    return frames / elapsed


def _idle_percent(pid: int) -> float:
    time.sleep(3)
    return psutil.Process(pid).cpu_percent(IDLE_S)
