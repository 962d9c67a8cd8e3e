"""What the mouse does."""

from collections.abc import Callable

from eigenloom.client.window import entries
from eigenloom.client.window.activation import activate
from eigenloom.client.window.interaction import MENUS, Key
from eigenloom.client.window.layout import DOTS, Box, Layout
from eigenloom.client.window.maps import NEAR, FaceMap
from eigenloom.client.window.plots import eigenvector_at
from eigenloom.client.window.session import Session
from eigenloom.client.window.state import Mode
from eigenloom.client.window.widgets import Gauge, Widget

STEP_SD = 0.1
FINE = 0.1  # what Shift multiplies a movement by

Point = tuple[int, int]
Drag = Callable[[Point, bool], None]  # given the position, and whether Shift is held


class Mouse:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._drag: Drag | None = None

    def move(self, point: Point, over: Widget | None, *, shift: bool) -> None:
        interaction = self._session.interaction
        if self._drag and interaction.pressed:
            self._drag(point, shift)
        else:
            interaction.hover = over.key if over else None

    def press(self, point: Point, over: Widget | None, layout: Layout, *, shift: bool) -> None:
        session, interaction = self._session, self._session.interaction
        key = interaction.hover = over.key if over else None
        interaction.message = None
        if (editor := interaction.editor) and (key is None or key.name != "menu"):
            if editor.key == key and key.name not in MENUS:
                return
            if editor.key.name not in MENUS and not editor.selected:
                entries.enter(session)
            interaction.editor = None
            if editor.key == key:
                return  # a second click closes the list
        interaction.pressed, interaction.focus = key, None
        if over is None or key is None:
            return
        if isinstance(over, Gauge):
            interaction.focus = key
            self._drag = self._slide(key, over, point, layout, shift)
        elif key.name == "map" and (found := self._map(over.box, layout)):
            self._drag = self._roam(found, over.box)
            self._drag(point, shift)
        elif key.name == "spectrum":
            session.choose_eigenvector(self._eigenvector(key, over.box, point) + 1)
        elif key.name == "scrollbar":
            self._drag = self._scroll(layout)
            self._drag(point, shift)
        elif key.name == "canvas" and session.state.mode is Mode.MONOCHROME:
            self._drag = self._pan(key, over.box, point)

    def release(self, over: Widget | None, *, shift: bool) -> None:
        session, interaction = self._session, self._session.interaction
        key, interaction.pressed, self._drag = interaction.pressed, None, None
        interaction.hover = over.key if over else None
        if key and key.name in ("slider", "map"):
            session.let_go()
        elif key and key == interaction.hover:
            activate(session, Key("check", key.item) if shift and key.name == "canvas" else key)

    def right_click(self, point: Point, over: Widget | None, layout: Layout) -> None:
        session = self._session
        if not (over and over.key):
            return
        if over.key.name in ("slider", "value"):
            session.restore(over.key.item)
        elif over.key.name == "map" and (found := self._map(over.box, layout)):
            if number := found.face_near(over.box.within(point), layout.px(NEAR)):
                session.choose_face(number)
        elif over.key.name == "spectrum":
            last, groups = self._eigenvector(over.key, over.box, point), session.state.groups
            kept = (
                g.indices[: last - g.indices.start + 1] if last in g.indices else g.indices
                for g in groups
            )
            session.keep_only(",".join(f"{part.start + 1}-{part.stop}" for part in kept))

    def wheel(self, over: Widget | None, layout: Layout, steps: int, *, shift: bool) -> None:
        """Turn the wheel by `steps`, away from the user."""
        session, state = self._session, self._session.state
        if not (over and over.key and steps):
            return
        match over.key.name:
            case "slider" | "value":
                session.nudge(over.key.item, steps * STEP_SD * (FINE if shift else 1))
            case "panel" | "previous" | "next":
                session.turn_page(-steps)
            case "thumbnail" | "scrollbar" | "strip":
                self._scroll_to(state.first_thumbnail - 3 * steps, layout)
            case "face" | "eigenvector":
                entries.step(session, over.key.name, steps)
            case "menu":
                entries.move_in_menu(session, -steps)
            case "canvas" if state.mode is Mode.MONOCHROME:
                self._pan_from(state.pan, over.box, 0, steps * layout.px(32))

    def _slide(self, key: Key, gauge: Gauge, start: Point, layout: Layout, shift: bool) -> Drag:
        session, state, track = self._session, self._session.state, gauge.track
        slider = session.grasp(key.item, run := object())
        span = state.face.span(slider)
        share, last_x = span.share(slider.value(state.face.weights)), start[0]
        # A press on the knob or the label takes hold without moving it.
        on_knob = abs(start[0] - track.x - gauge.knob) <= layout.px(6)
        if not (on_knob or shift) and start[0] >= track.x - layout.px(3):
            share = (start[0] - track.x) / track.width
            state.slide(slider, span.value(share), run)

        def drag(point: Point, shift: bool) -> None:
            nonlocal share, last_x
            if point[0] != last_x:
                share += (point[0] - last_x) / track.width * (FINE if shift else 1)
                last_x = point[0]
                state.slide(slider, span.value(share), run)

        return drag

    def _map(self, box: Box, layout: Layout) -> FaceMap | None:
        found = self._session.findings.face_map((box.width, box.height), layout.scale)
        return found if isinstance(found, FaceMap) else None

    def _roam(self, found: FaceMap, box: Box) -> Drag:
        """Move the checked faces to the mouse. This follows no one line, so it is no sweep."""
        state, run = self._session.state, object()

        def drag(point: Point, _: bool) -> None:
            values = found.values(box.within(point))
            state.change(lambda face: face.with_values(found.sliders, values), run=run)

        return drag

    def _eigenvector(self, key: Key, box: Box, point: Point) -> int:
        group = self._session.state.groups[key.item]
        return eigenvector_at(group, box.within(point)[0] / box.width)

    def _scroll(self, layout: Layout) -> Drag:
        bar, faces = layout.controls["scrollbar"], len(self._session.state.model.faces)
        return lambda point, _: self._scroll_to(
            round((point[0] - bar.x) / bar.width * faces - len(layout.thumbnails) / 2), layout
        )

    def _scroll_to(self, first: int, layout: Layout) -> None:
        self._session.state.scroll_to(first, len(layout.thumbnails))

    def _pan(self, key: Key, box: Box, start: Point) -> Drag:
        pan = self._session.state.pan

        def drag(point: Point, _: bool) -> None:
            self._pan_from(pan, box, point[0] - start[0], point[1] - start[1])
            # Once the picture has been pulled along, letting go is no click on it.
            if abs(point[0] - start[0]) + abs(point[1] - start[1]) > 3:
                self._session.interaction.pressed = Key("pan", key.item)

        return drag

    def _pan_from(self, pan: tuple[float, float], box: Box, x: int, y: int) -> None:
        def moved(share: float, by: int, hidden: int) -> float:
            return min(max(share - by / hidden, 0), 1) if hidden else share

        height, width = self._session.state.model.shape[:2]
        self._session.state.pan = (
            moved(pan[0], x, width * DOTS - box.width),
            moved(pan[1], y, height * DOTS - box.height),
        )
