"""What the user can ask for, carried out against a server without ever waiting for it."""

import time
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from pathlib import Path

from eigenloom.client import Model, Server
from eigenloom.client.window.remote.canvases import Follower
from eigenloom.client.window.remote.enquiries import Enquiries
from eigenloom.client.window.remote.figures import FIGURE_LIST, figure_faces, leading_canvas
from eigenloom.client.window.remote.files import load_faces, save_face, save_figure
from eigenloom.client.window.remote.meter import Meter
from eigenloom.client.window.remote.photographs import examine
from eigenloom.client.window.remote.worker import Worker
from eigenloom.client.window.state import faces, fields
from eigenloom.client.window.state.choices import View
from eigenloom.client.window.state.examinations import Examination
from eigenloom.client.window.state.faces import Face
from eigenloom.client.window.state.interaction import MAP_FIELDS, Interaction, Message
from eigenloom.client.window.state.morphs import HALFWAY
from eigenloom.client.window.state.sliders import Slider
from eigenloom.client.window.state.work import State
from eigenloom.errors import EigenloomError

_MESSAGE_S = 6.0
_ERROR_S = 12.0


def _opening_state(model: Model, figure: int) -> State:
    return State(model, figure_faces(model, figure), leading_canvas(figure))


class Controller:
    """Everything but the screen. Only the constructor waits for the network."""

    def __init__(
        self, server: Server, model: str | None, figure: int, folder: Path, wake: Callable[[], None]
    ) -> None:
        self.server = server
        self.models = server.models()
        self.interaction = Interaction()
        self.meter = Meter(server.status, time.monotonic())
        self.running = True
        self._folder, self._wake = folder, wake
        self._states: dict[tuple[str, str], State] = {}
        self._attach(_opening_state(server.model(model or self.models[0]), figure))
        self.worker = Worker(wake, self.complain)

    @property
    def busy(self) -> bool:
        """Whether anything that was asked for has yet to arrive."""
        settled = all(live.canvas.exact for live in self.canvases)
        return self.worker.pending > 0 or self.enquiries.busy or not settled

    @property
    def refusal(self) -> EigenloomError | None:
        """Why the server will not draw a canvas: its token is revoked, say, or its model gone."""
        connected = self.server.status.connected  # or an old reason would hide that it has gone
        errors = (live.error if connected else live.canvas.error for live in self.canvases)
        return next(filter(None, errors), self.enquiries.replaced)

    @property
    def offered(self) -> list[str]:
        """All that the field being typed in has on its list."""
        editor = self.interaction.editor
        match editor.control.name if editor else "":
            case "model":
                return self.models
            case "figure":
                return [*FIGURE_LIST, "Save the five canvases as one picture"]
            case "colour":
                return list(self.enquiries.colourings)
            case "across" | "up":
                return list(fields.sides(self.state))
        return []

    def update(self) -> None:
        """Take in what has arrived, and send out what has changed."""
        self.worker.deliver()
        self.enquiries.update(self.worker)
        self._follow()
        self._drop_hidden_focus()
        now_s, message = time.monotonic(), self.interaction.message
        if self.meter.due(now_s):
            self.meter.read(self.server.status, now_s)
        if message and now_s > message.until_s:
            self.interaction.message = None

    def close(self) -> None:
        self.worker.close()
        self._detach()

    def _say(self, text: str) -> None:
        self.interaction.message = Message(text, False, time.monotonic() + _MESSAGE_S)

    def complain(self, text: str) -> None:
        self.interaction.message = Message(text, True, time.monotonic() + _ERROR_S)

    def choose_face(self, number: int) -> None:
        state, model, targets = self.state, self.state.model, self.state.targets
        if (profile := self.enquiries.profiles.known(number)) is not None:
            self.choose(faces.numbered_face(model, number, profile))
            return
        self.worker.submit(
            lambda: faces.numbered_face(model, number, model.profile(number)),
            lambda face: state.change(lambda _: face, targets=targets),
        )

    def choose_eigenvector(self, number: int) -> None:
        face = faces.eigenvector_face(self.state.model, number)
        self.choose(face)
        self.state.turn_to_slider(number - 1)

    def turn_page(self, step: int) -> None:
        self.state.turn_to(self.state.page + step)
        self._drop_hidden_focus()

    def grasp(self, index: int, run: Hashable) -> Slider:
        """Have the server send what a slider does to each checked canvas, before it moves."""
        state = self.state
        if index < 0:
            state.show_morph(run=run)
        slider = state.slider(index)
        if not state.live:
            return slider
        self._follow()
        span, now = state.face.span(slider), slider.value(state.face.weights)
        for canvas in state.targets:
            weights = state.desk.faces[canvas].weights
            offset = slider.value(weights) - now
            ends = (slider.with_value(weights, end + offset) for end in (span.low, span.high))
            self.canvases[canvas].prepare(*ends)
        return slider

    def let_go(self) -> None:
        self._follow()
        self.state.end_run()
        for canvas in self.state.targets:
            self.canvases[canvas].release()

    def nudge(self, index: int, sd: float) -> None:
        """Move a slider by a step of the wheel or an arrow key."""
        state, run = self.state, ("nudge", index)
        slider = self.grasp(index, run)
        state.slide(slider, slider.value(state.face.weights) + sd * slider.deviation, run)

    def restore(self, index: int) -> None:
        """Put one slider back where the chosen face has it, or a morph halfway."""
        slider = self.state.slider(index)
        if index < 0:
            self.set_slider(index, slider.from_sd(HALFWAY))
        else:
            self.change(lambda face: face.with_value(slider, slider.value(face.preset)))

    def keep_only(self, eigenvectors: str) -> None:
        model = self.state.model
        self.state.face.with_subset(model, eigenvectors)  # a mistake is reported now, to be mended
        self.change(lambda face: face.with_subset(model, eigenvectors))

    def open_model(self, name: str) -> None:
        """Change to another model. The work on this one is there again on coming back."""

        def find() -> State:
            model = self.server.model(name)
            return self._states.get((model.name, model.hash)) or _opening_state(model, 3)

        def show(state: State) -> None:
            if state is not self.state:
                state.mode, state.in_sd = self.state.mode, self.state.in_sd
                state.view = self.state.view
                self._detach()
                self._attach(state)

        self.interaction.editor = self.interaction.focus = None
        self.worker.submit(find, show)

    def show_figure(self, figure: int) -> None:
        """Put one of the paper's figures on the canvases."""
        state = self.state

        def show(shown: Sequence[Face]) -> None:
            state.place(dict(enumerate(shown)))
            state.select(leading_canvas(figure))

        self.worker.submit(lambda: figure_faces(state.model, figure), show)

    def save(self) -> None:
        """Write each checked canvas to a new file."""
        model, targets, folder = self.state.model, self.state.targets, self._folder
        self._write(lambda faces: [p for n in targets for p in save_face(model, faces[n], folder)])

    def save_figure(self) -> None:
        """Write all the canvases to one new file."""
        self._write(partial(save_figure, self.state.model, folder=self._folder))

    def load(self, paths: list[Path]) -> None:
        """Restore one saved face to the checked canvases, or several from the first canvas on.

        A picture that carries no weights is a photograph.
        """
        state, targets, visible = self.state, self.state.targets, self.state.visible

        # One job does it all, so that what the user does next, such as undo, comes after it.
        def read() -> tuple[list[Face], list[Path], Examination | None]:
            loaded, photographs = load_faces(state.model, paths)
            first = examine(state.model, photographs[0]) if photographs else None
            return loaded, photographs, first

        def show(found: tuple[list[Face], list[Path], Examination | None]) -> None:
            loaded, photographs, first = found
            if first:
                state.show_photograph(first, targets)
            if len(photographs) > 1:
                self._say(f"One photograph is shown at a time: this is {photographs[0].name}.")
            if len(loaded) == 1:
                state.place(dict.fromkeys(targets, loaded[0]))
            elif loaded:
                state.place(dict(zip(visible, loaded, strict=False)))
            if len(loaded) > len(visible):
                self._say(f"There is room for the first {len(visible)} of these faces.")

        self.worker.submit(read, show)

    def examine(self, path: Path) -> None:
        """Show a photograph in its view, and its reconstruction on the checked canvases."""
        state, targets = self.state, self.state.targets
        self.worker.submit(
            lambda: examine(state.model, path), lambda found: state.show_photograph(found, targets)
        )

    def examine_canvas(self) -> None:
        """Take the picture of the canvas in hand as a photograph."""
        state = self.state
        self.worker.after(
            lambda: self.worker.submit(
                partial(examine, state.model, state.face), state.show_photograph
            )
        )

    def set_slider(self, index: int, value: float) -> None:
        state, slider, run = self.state, self.state.slider(index), object()
        if index < 0:
            state.show_morph(run=run)
        self.change(lambda face: face.with_value(slider, value), run)

    def choose(self, face: Face) -> None:
        self.change(lambda _: face)

    def change(self, change: Callable[[Face], Face], run: Hashable = None) -> None:
        """Change the canvases that are checked now, after any face that is still on its way."""
        state, targets = self.state, self.state.targets
        self.worker.after(lambda: state.change(change, targets=targets, run=run))

    def _write(self, write: Callable[[Sequence[Face]], list[Path]]) -> None:
        """Save what the canvases hold, once any face that is on its way has come."""
        state = self.state

        def report(paths: list[Path]) -> None:
            self._say(f"Saved {', '.join(path.name for path in paths)} in {self._folder}")

        self.worker.after(lambda: self.worker.submit(partial(write, state.desk.faces), report))

    def _drop_hidden_focus(self) -> None:
        """Keys must not go on to a control that another page or view has taken off the screen."""
        state, focus = self.state, self.interaction.focus
        if not focus:
            return
        paged_away = focus.name == "slider" and focus.item not in state.page_sliders
        if paged_away or (focus.name in MAP_FIELDS and state.view is not View.MAP):
            self.interaction.focus = self.interaction.editor = None

    def _follow(self) -> None:
        for canvas, face in zip(self.canvases, self.state.desk.faces, strict=True):
            try:
                canvas.follow(face)
            except EigenloomError as error:
                self.complain(str(error))

    def _attach(self, state: State) -> None:
        model = state.model
        self.state = self._states[model.name, model.hash] = state
        self.canvases = [Follower(model, face, self._wake) for face in state.desk.faces]
        self.enquiries = Enquiries(state, self._wake, self.complain)
        # These may name a slider or a face that this model lacks.
        self.interaction.focus = self.interaction.hover = self.interaction.pressed = None
        self.interaction.editor = self.interaction.message = None

    def _detach(self) -> None:
        for live in self.canvases:
            live.canvas.close()
        self.enquiries.close()
