"""Each action in the window, from its events to its last exact pixel, drawn off screen.

The floor is the library's calls that the action needs, with SDL's time to scale the pictures that
are new and to copy as many pixels as changed, so the ratio is the window's own overhead: the
`library` part times those calls. The server has fitted the axes beforehand: the
`analysis` part times that. No target is shorter than one frame at 60 Hz.
"""

import tempfile
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import numpy as np
import pygame
from PIL import Image, ImageOps
from pygame.event import Event

from eigenloom.client import connect, keys
from eigenloom.client.window.state.choices import View
from eigenloom.client.window.widgets import Picture
from scripts.bench.floors import MOST_TIMES_THE_FLOOR, beside_floor, best_s
from scripts.bench.rows import Row
from scripts.bench.scales import SCALES, USUAL
from tests.servers import ServerProcess
from tests.window_user import User

SIZES = ((1280, 720), (2560, 1440))
FRAME_S = 1 / 60
MOVES = 7
ROUNDS = 3
FIGURE_WIDTH = 1500  # of its five pictures, at least
SHIFT_CTRL = pygame.KMOD_SHIFT | pygame.KMOD_CTRL
REST_S = 0.15  # faces that are chosen more quickly than this count as one movement


class WatchedUser(User):
    """Notes when the screen last changed or, if it has not, when the step with input ended."""

    def open(self, window):
        step = window.step

        def watched(events):
            changed = step(events)
            if changed or events:
                self.drawn_at = time.perf_counter()
            return changed

        window.step = watched
        super().open(window)


def rows(scales=SCALES, sizes=SIZES):
    found = defaultdict(list)
    for scale in scales:
        other = SCALES[1] if scale == USUAL else USUAL
        with ServerProcess(scale.path, other.path) as process, connect(process.address) as server:
            model = server.model(scale.name)
            for label in model.axis_labels:
                model.axis(label)
            for size in sizes:
                case = "{}, {} x {}".format(scale, *size)
                rounds = [dict(_round(server, scale.name, other.name, size)) for _ in range(ROUNDS)]
                for measure in rounds[0]:
                    seconds, floor_s = np.min([each[measure] for each in rounds], axis=0)
                    found[measure].append(_row(measure, case, seconds, floor_s))
    for measured in found.values():
        yield from measured


def _row(measure, case, seconds, floor_s):
    if seconds <= FRAME_S or MOST_TIMES_THE_FLOOR * floor_s <= FRAME_S:
        return Row(measure, case, 1000 * seconds, "ms", at_most=round(1000 * FRAME_S, 1))
    return beside_floor(measure, case, seconds, "the library's calls, and the pixels", floor_s)


def _round(server, name, other, size):
    """Yield each measure, with its time and its floor."""
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        user = WatchedUser(server, size, model=name, folder=Path(folder))
        seconds = user.drawn_at - started
        with closing(user.window):
            floor_s = best_s(lambda: _open(server, name, user), 1) + _pixels_s(user, [], 0)
            yield "Opening, with every thumbnail", (seconds, floor_s)
            for measure, act, calls in _actions(user, server, other, Path(folder)):
                yield measure, _timed(user, act, calls)
            user.type(f"m{name}\n")
            user.press(pygame.K_PAGEUP)
            yield "Dragging a slider, each frame", _dragged(user, user.widget("slider", 4).track)


def _actions(user, server, other, folder):
    """Yield each action, and the calls that it cannot do without."""
    model, photograph = user.state.model, folder / "photograph.jpg"
    Image.fromarray(model.render(model.profile(7))).save(photograph, quality=95)

    def face():
        return model.render(user.state.face.weights, user.state.face.tone)

    def new_face():
        """The server draws a face much faster the second time, so the floor needs another."""
        return model.render(model.random())

    def previews(count, **options):
        height = _pictures(user, "panel")[-1].box.height
        model.thumbnails(model.profiles(range(1, count + 1)), height, **options)

    def new_preview():
        model.thumbnails(model.random(), _pictures(user, "panel")[-1].box.height)

    def axes():
        for label in server.model(model.name).axis_labels:
            model.axis(label)
            previews(2)

    def examine():
        found = model.recognise(photograph)
        model.render(found.weights)
        previews(len(found.faces))
        if not model.groups:
            known = keys.known_without(model.shape, "eyes")
            model.recall(found.image, known=known, original=found.image)

    def save():
        model.save(folder / "floor.png", user.state.face.weights)

    def save_five():
        pictures = model.render([face.weights for face in user.state.desk.faces])
        five = Image.fromarray(np.hstack(pictures))
        five = ImageOps.scale(five, max(FIGURE_WIDTH / five.width, 1))
        five.save(folder / "five.png", compress_level=3)

    def new_thumbnails():
        """Return the call for the thumbnails that will have come into view by then."""
        before = {picture.identity for picture in _pictures(user, "strip")}
        return lambda: _thumbnails(
            model, user, sum(each.identity not in before for each in _pictures(user, "strip"))
        )

    def turn_strip():
        user.point(user.widget("strip").box.centre, wait=False)
        user.send(Event(pygame.MOUSEWHEEL, x=0, y=-1))

    def resize(by):
        user.surface = pygame.Surface(np.add(user.surface.get_size(), by), depth=32)
        user.surface.fill("black")  # a desktop's memory is ready for use

        def act():
            user.window.draw_on(user.surface)
            user.send()

        return act

    def point(name, item=0):
        return lambda: user.point(user.widget(name, item).box.centre)

    def point_at_dot():
        box = user.widget("map").box
        found = user.controller.enquiries.face_map(box[2:], user.window.layout.scale)
        user.point((found.points[-1] + box[:2]).round().astype(int).tolist())

    def show(view):
        return lambda: user.press(pygame.K_F2 + list(View).index(view))

    yield "A step in which nothing changes", lambda: user.press(pygame.K_LSHIFT), None
    time.sleep(REST_S)
    yield (
        "Picking a face",
        lambda: user.click("thumbnail", 3),
        lambda: (model.profile(3), new_face()),
    )
    yield "Opening a field", lambda: user.type("e"), None
    yield "Typing a character", lambda: user.type("9"), None
    time.sleep(REST_S)
    yield "Entering an eigenvector", lambda: user.type("\n"), face
    time.sleep(REST_S)
    yield "Undo", lambda: user.press(pygame.K_z, pygame.KMOD_CTRL), face
    yield "A slider's card", point("slider", 12), lambda: previews(1, tone="stretch")
    yield "A thumbnail's card", point("thumbnail", 5), None
    yield "Scrolling the strip", turn_strip, new_thumbnails()
    yield "Paging the sliders", lambda: user.press(pygame.K_PAGEDOWN), None
    first = {
        View.AXES: axes,
        View.MORPH: lambda: previews(7),
        View.MAP: lambda: model.places(np.eye(2, model.rank)),
        View.PHOTOGRAPH: None,
        View.EIGENVALUES: lambda: previews(1, tone="stretch"),
    }
    for view, calls in first.items():
        yield f"{view.value}, first opening", show(view), calls
    for view in View:
        yield f"{view.value}, later opening", show(view), None
    show(View.MAP)()
    yield "Pointing at a dot on the map", point_at_dot, new_preview
    time.sleep(REST_S)
    yield "Clicking on the map", lambda: user.click("map"), new_face
    yield "Recolouring the map", lambda: (user.click("colour"), user.type("age\n")), None
    yield "Saving", lambda: user.click("save"), save
    yield "Saving the five canvases", lambda: user.press(pygame.K_s, SHIFT_CTRL), save_five
    np.save(folder / "new.npy", model.random())  # the server has drawn it for neither side
    saved = Event(pygame.DROPFILE, file=str(folder / "new.npy"))
    time.sleep(REST_S)
    yield (
        "Dropping a saved face",
        lambda: user.send(saved),
        lambda: (model.load(saved.file), new_face()),
    )
    time.sleep(REST_S)
    dropped = Event(pygame.DROPFILE, file=str(photograph))
    yield "Dropping a photograph", lambda: user.send(dropped), examine
    show(View.WEIGHTS)()
    yield "Help", lambda: user.type("?"), None
    user.type("?")
    for mode in ("16 levels", "Monochrome", "Full"):
        yield f"Mode: {mode}", lambda: user.type("v"), new_thumbnails()
    yield "Resizing, with type of a new size", resize((-32, -18)), new_thumbnails()
    yield "Resizing, with type of the same size", resize((-16, -9)), new_thumbnails()
    yield "Changing model", lambda: user.type(f"m{other}\n"), lambda: _open(server, other, user)


def _open(server, name, user):
    model = server.model(name)
    model.render(model.profiles(range(1, 6)))
    _thumbnails(model, user, len(user.window.layout.thumbnails))


def _thumbnails(model, user, count):
    if count:
        model.thumbnails(model.profiles(range(1, count + 1)), user.window.layout.thumbnail_height)


def _pictures(user, band):
    box = user.window.layout.bands[band]
    return [w for w in user.window.widgets if isinstance(w, Picture) and box.holds(w.box.centre)]


def _timed(user, act, calls):
    widgets, pixels = user.window.widgets, _screen(user)
    started = time.perf_counter()
    act()
    seconds = user.drawn_at - started
    return seconds, (best_s(calls, 1) if calls else 0) + _pixels_s(user, widgets, pixels)


def _dragged(user, track):
    user.drag(track.centre, (track.x, track.y), (track.right, track.y), release=False)
    user.send()
    points = [(track.right - track.width * n // MOVES, track.y) for n in range(1, MOVES + 1)]
    frames = [_timed(user, lambda p=p: user.point(p, wait=False), None) for p in points]
    return np.median(frames, axis=0)


def _screen(user):
    return np.frombuffer(user.surface.get_buffer().raw, np.uint32)


def _pixels_s(user, widgets_before, pixels_before):
    now, seconds = _screen(user), 0
    for widget in set(user.window.widgets) - set(widgets_before):
        if isinstance(widget, Picture) and widget.pixels.shape[1::-1] != widget.box[2:]:
            source = pygame.Surface(widget.pixels.shape[1::-1], depth=32)
            seconds += best_s(
                lambda s=source, w=widget: pygame.transform.smoothscale(s, w.box[2:]), 1
            )
    changed = np.mean(now != pixels_before)
    copy = user.surface.copy()
    return seconds + changed * best_s(lambda: copy.blit(user.surface, (0, 0)), 2)
