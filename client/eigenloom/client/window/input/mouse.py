"""What the mouse does."""

from collections.abc import Callable

from eigenloom.client.graphics.box import Box
from eigenloom.client.window.controller import Controller
from eigenloom.client.window.input import editing
from eigenloom.client.window.input.activation import activate
from eigenloom.client.window.layout import DOTS, Layout
from eigenloom.client.window.plots.face_map import NEAR, FaceMap
from eigenloom.client.window.plots.spectrum import eigenvector_at
from eigenloom.client.window.state.choices import Mode
from eigenloom.client.window.state.interaction import MENUS, Control
from eigenloom.client.window.widgets import Gauge, Widget

STEP_SD = 0.1
FINE = 0.1  # what Shift multiplies a movement by

Point = tuple[int, int]
Drag = Callable[[Point, bool], None]  # given the position, and whether Shift is held


class Mouse:
    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self._drag: Drag | None = None

    def move(self, point: Point, over: Widget | None, *, shift: bool) -> None:
        interaction = self._controller.interaction
        if self._drag and interaction.pressed:
            self._drag(point, shift)
        else:
            interaction.hover = over.control if over else None

    def press(self, point: Point, over: Widget | None, layout: Layout, *, shift: bool) -> None:
        controller, interaction = self._controller, self._controller.interaction
        control = interaction.hover = over.control if over else None
        interaction.message = None
        if (editor := interaction.editor) and (control is None or control.name != "menu"):
            if editor.control == control and control.name not in MENUS:
                return
            if editor.control.name not in MENUS and not editor.selected:
                editing.enter(controller)
            interaction.editor = None
            if editor.control == control:
                return  # a second click closes the list
        interaction.pressed, interaction.focus = control, None
        if over is None or control is None:
            return
        if isinstance(over, Gauge):
            interaction.focus = control
            self._drag = self._slide(control, over, point, layout, shift)
        elif control.name == "map" and (found := self._map(over.box, layout)):
            self._drag = self._roam(found, over.box)
            self._drag(point, shift)
        elif control.name == "spectrum":
            controller.choose_eigenvector(self._eigenvector(control, over.box, point) + 1)
        elif control.name == "scrollbar":
            self._drag = self._scroll(layout)
            self._drag(point, shift)
        elif control.name == "canvas" and controller.state.mode is Mode.MONOCHROME:
            self._drag = self._pan(control, over.box, point)

    def release(self, over: Widget | None, *, shift: bool) -> None:
        controller, interaction = self._controller, self._controller.interaction
        control, interaction.pressed, self._drag = interaction.pressed, None, None
        interaction.hover = over.control if over else None
        if control and control.name in ("slider", "map"):
            controller.let_go()
        elif control and control == interaction.hover:
            activate(
                controller,
                Control("check", control.item) if shift and control.name == "canvas" else control,
            )

    def right_click(self, point: Point, over: Widget | None, layout: Layout) -> None:
        controller = self._controller
        if not (over and over.control):
            return
        if over.control.name in ("slider", "value"):
            controller.restore(over.control.item)
        elif over.control.name == "map" and (found := self._map(over.box, layout)):
            if number := found.face_near(over.box.within(point), layout.px(NEAR)):
                controller.choose_face(number)
        elif over.control.name == "spectrum":
            last, groups = self._eigenvector(over.control, over.box, point), controller.state.groups
            kept = (
                g.indices[: last - g.indices.start + 1] if last in g.indices else g.indices
                for g in groups
            )
            controller.keep_only(",".join(f"{part.start + 1}-{part.stop}" for part in kept))

    def wheel(self, over: Widget | None, layout: Layout, steps: int, *, shift: bool) -> None:
        """Turn the wheel by `steps`, away from the user."""
        controller, state = self._controller, self._controller.state
        if not (over and over.control and steps):
            return
        match over.control.name:
            case "slider" | "value":
                controller.nudge(over.control.item, steps * STEP_SD * (FINE if shift else 1))
            case "panel" | "previous" | "next":
                controller.turn_page(-steps)
            case "thumbnail" | "scrollbar" | "strip":
                self._scroll_to(state.first_thumbnail - 3 * steps, layout)
            case "face" | "eigenvector":
                editing.step(controller, over.control.name, steps)
            case "menu":
                editing.move_in_menu(controller, -steps)
            case "canvas" if state.mode is Mode.MONOCHROME:
                self._pan_from(state.pan, over.box, 0, steps * layout.px(32))

    def _slide(
        self, control: Control, gauge: Gauge, start: Point, layout: Layout, shift: bool
    ) -> Drag:
        controller, state, track = self._controller, self._controller.state, gauge.track
        slider = controller.grasp(control.item, run := object())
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
        found = self._controller.enquiries.face_map((box.width, box.height), layout.scale)
        return found if isinstance(found, FaceMap) else None

    def _roam(self, found: FaceMap, box: Box) -> Drag:
        """Move the checked faces to the mouse. This follows no one line, so it is no sweep."""
        state, run = self._controller.state, object()

        def drag(point: Point, _: bool) -> None:
            values = found.values(box.within(point))
            state.change(lambda face: face.with_values(found.sliders, values), run=run)

        return drag

    def _eigenvector(self, control: Control, box: Box, point: Point) -> int:
        group = self._controller.state.groups[control.item]
        return eigenvector_at(group, box.within(point)[0] / box.width)

    def _scroll(self, layout: Layout) -> Drag:
        bar, faces = layout.controls["scrollbar"], len(self._controller.state.model.faces)
        return lambda point, _: self._scroll_to(
            round((point[0] - bar.x) / bar.width * faces - len(layout.thumbnails) / 2), layout
        )

    def _scroll_to(self, first: int, layout: Layout) -> None:
        self._controller.state.scroll_to(first, len(layout.thumbnails))

    def _pan(self, control: Control, box: Box, start: Point) -> Drag:
        pan = self._controller.state.pan

        def drag(point: Point, _: bool) -> None:
            self._pan_from(pan, box, point[0] - start[0], point[1] - start[1])
            # Once the picture has been pulled along, letting go is no click on it.
            if abs(point[0] - start[0]) + abs(point[1] - start[1]) > 3:
                self._controller.interaction.pressed = Control("pan", control.item)

        return drag

    def _pan_from(self, pan: tuple[float, float], box: Box, x: int, y: int) -> None:
        def moved(share: float, by: int, hidden: int) -> float:
            return min(max(share - by / hidden, 0), 1) if hidden else share

        height, width = self._controller.state.model.shape[:2]
        self._controller.state.pan = (
            moved(pan[0], x, width * DOTS - box.width),
            moved(pan[1], y, height * DOTS - box.height),
        )
