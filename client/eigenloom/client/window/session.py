"""What the user can ask for, carried out against a server without ever waiting for it."""

import time
from collections.abc import Callable, Hashable
from pathlib import Path

from eigenloom.client import Model, Server, Tone
from eigenloom.client.window import faces
from eigenloom.client.window.canvases import LiveCanvas
from eigenloom.client.window.faces import Face
from eigenloom.client.window.interaction import Interaction, Key, Message
from eigenloom.client.window.previews import eigenvector_previews, face_previews
from eigenloom.client.window.readings import Meter
from eigenloom.client.window.saving import load_faces, save_face
from eigenloom.client.window.sliders import Slider
from eigenloom.client.window.state import Mode, State
from eigenloom.client.window.worker import Worker
from eigenloom.errors import EigenloomError, InvalidInputError

_MESSAGE_S = 6.0
_ERROR_S = 12.0


def opening_state(model: Model, figure: int) -> State:
    """Return the paper's Figure 3, 4 or 5. Figure 5's sliders show its first combined face."""
    return State(model, faces.figure_faces(model, figure), active=2 if figure == 5 else 0)


def _number_or_name(text: str, faces: int) -> int | str:
    """The field shows numbers, so there a number is a number, even if a face has it as a name."""
    return int(text) if text.isdecimal() and 1 <= int(text) <= faces else text


class Session:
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
        self._errors: set[str] = set()
        self._states: dict[tuple[str, str], State] = {}
        self._attach(opening_state(server.model(model or self.models[0]), figure))
        self._worker = Worker(wake, self.complain)

    @property
    def busy(self) -> bool:
        """Whether anything that was asked for has yet to arrive."""
        settled = all(live.canvas.exact for live in self.canvases)
        previews = self.thumbnails.busy or self.eigenvectors.busy
        return self._worker.pending > 0 or previews or not settled

    def update(self) -> None:
        """Take in what has arrived, and send out what has changed."""
        self._worker.deliver()
        self.thumbnails.update()
        self.eigenvectors.update()
        self._follow()
        errors = {str(live.canvas.error) for live in self.canvases if live.canvas.error}
        if errors - self._errors:
            self.complain(min(errors - self._errors))
        self._errors = errors
        now_s, message = time.monotonic(), self.interaction.message
        if self.meter.due(now_s):
            self.meter.read(self.server.status, now_s)
        if message and now_s > message.until_s:
            self.interaction.message = None

    def close(self) -> None:
        self._worker.close()
        self._detach()

    def say(self, text: str) -> None:
        self.interaction.message = Message(text, False, time.monotonic() + _MESSAGE_S)

    def complain(self, text: str) -> None:
        self.interaction.message = Message(text, True, time.monotonic() + _ERROR_S)

    def activate(self, key: Key) -> None:
        """Do what a click on a control does."""
        state, model = self.state, self.state.model
        match key.name:
            case "model" | "face" | "eigenvector" | "subset" | "value":
                self._edit(key)
            case "menu":
                self.open_model(self.models[key.item])
            case "thumbnail":
                self.choose_face(key.item)
            case "average":
                self._choose(faces.average_face(model))
            case "random":
                self._choose(faces.random_face(model))
            case "canvas":
                state.select(key.item)
            case "check":
                state.toggle(key.item)
            case "mode":
                state.mode = list(Mode)[key.item]
            case "units":
                state.in_sd = bool(key.item)
            case "tone":
                tone: Tone = "natural" if state.face.tone == "stretch" else "stretch"
                self._change(lambda face: face.with_tone(tone))
            case "live":
                self._worker.after(lambda: state.set_live(not state.live))
            case "display":
                self._worker.after(state.display)
            case "reset":
                self._change(Face.reset)
            case "undo":
                self._worker.after(state.undo)
            case "redo":
                self._worker.after(state.redo)
            case "previous" | "next":
                self.turn_page(1 if key.name == "next" else -1)
            case "save":
                self.save()
            case "help":
                self.interaction.help = not self.interaction.help
            case "quit":
                self.running = False

    def field_text(self, key: Key) -> str:
        """Return what a field holds while it is not being typed in."""
        state, face = self.state, self.state.face
        if key.name == "value":
            slider = state.slider(key.item)
            value = slider.value(face.weights)
            shown = round(slider.in_sd(value), 4) if state.in_sd else value * slider.scale
            return f"{shown:.5g}"
        held = {
            "model": state.model.name,
            "face": face.number,
            "eigenvector": face.eigenvector,
            "subset": face.subset,
        }
        return str(held[key.name] or "")

    def enter(self) -> None:
        """Act on what has been typed. After a mistake the text stays, to be put right."""
        interaction = self.interaction
        if not (editor := interaction.editor):
            return
        try:
            self._enter(editor.key, editor.text.strip(), untouched=editor.selected)
        except EigenloomError as error:
            self.complain(str(error))
            interaction.edit(editor.key, editor.text)
        else:
            interaction.editor = interaction.message = None

    def step(self, name: str, step: int) -> None:
        """Go to a neighbouring face or eigenvector."""
        editor, model = self.interaction.editor, self.state.model
        text = editor.text if editor and editor.key.name == name else self.field_text(Key(name))
        last = len(model.faces) if name == "face" else model.rank
        number = min(max(int(text) + step, 1), last) if text.isdecimal() else 1
        (self.choose_face if name == "face" else self.choose_eigenvector)(number)
        self.interaction.edit(Key(name), str(number))

    def move_in_menu(self, step: int) -> None:
        last = len(self.interaction.menu(self.models)) - 1
        self.interaction.menu_row = max(min(self.interaction.menu_row + step, last), 0)

    def choose_face(self, number: int) -> None:
        state, model, targets = self.state, self.state.model, self.state.targets
        self._worker.submit(
            lambda: faces.numbered_face(model, number, model.profile(number)),
            lambda face: state.change(lambda _: face, targets=targets),
        )

    def choose_eigenvector(self, number: int) -> None:
        face = faces.eigenvector_face(self.state.model, number)
        self._choose(face)
        self.state.turn_to_slider(number - 1)

    def turn_page(self, step: int) -> None:
        self.state.turn_to(self.state.page + step)
        focus = self.interaction.focus
        if focus and focus.name == "slider" and focus.item not in self.state.page_sliders:
            self.interaction.focus = self.interaction.editor = None

    def grasp(self, slider: Slider) -> None:
        """Have the server send what the slider does to each checked canvas, before it moves."""
        state = self.state
        if not state.live:
            return
        self._follow()
        span, now = state.face.span(slider), slider.value(state.face.weights)
        for canvas in state.targets:
            weights = state.desk.faces[canvas].weights
            offset = slider.value(weights) - now
            ends = (slider.with_value(weights, end + offset) for end in (span.low, span.high))
            self.canvases[canvas].prepare(*ends)

    def let_go(self) -> None:
        self._follow()
        self.state.end_run()
        for canvas in self.state.targets:
            self.canvases[canvas].release()

    def nudge(self, index: int, sd: float) -> None:
        """Move a slider by a step of the wheel or an arrow key."""
        state, slider = self.state, self.state.slider(index)
        self.grasp(slider)
        run: Hashable = ("nudge", index)
        state.slide(slider, slider.value(state.face.weights) + sd * slider.deviation, run)

    def restore(self, index: int) -> None:
        """Put one slider back where the chosen face has it."""
        slider = self.state.slider(index)
        self._change(lambda face: face.with_value(slider, slider.value(face.preset)))

    def open_model(self, name: str) -> None:
        """Change to another model. The work on this one is there again on coming back."""

        def find() -> State:
            model = self.server.model(name)
            return self._states.get((model.name, model.hash)) or opening_state(model, 3)

        def show(state: State) -> None:
            if state is not self.state:
                state.mode, state.in_sd = self.state.mode, self.state.in_sd
                self._detach()
                self._attach(state)

        self.interaction.editor = self.interaction.focus = None
        self._worker.submit(find, show)

    def save(self) -> None:
        """Write each checked canvas to a new file."""
        state, targets, folder = self.state, self.state.targets, self._folder

        def write() -> None:
            shown = [state.desk.faces[canvas] for canvas in targets]
            self._worker.submit(
                lambda: ", ".join(save_face(state.model, face, folder).name for face in shown),
                lambda names: self.say(f"Saved {names} in {folder}"),
            )

        self._worker.after(write)

    def load(self, paths: list[Path]) -> None:
        """Restore one saved face to the checked canvases, or several from the first canvas on."""
        state, targets, visible = self.state, self.state.targets, self.state.visible

        def show(loaded: list[Face]) -> None:
            if len(loaded) == 1:
                state.place(dict.fromkeys(targets, loaded[0]))
            else:
                state.place(dict(zip(visible, loaded, strict=False)))
            if len(loaded) > len(visible):
                self.say(f"There is room for the first {len(visible)} of these faces.")

        self._worker.submit(lambda: load_faces(state.model, paths), show)

    def _edit(self, key: Key) -> None:
        self.interaction.edit(key, self.field_text(key))
        if key.name == "model":
            name = self.state.model.name
            self.interaction.menu_row = self.models.index(name) if name in self.models else 0
            self._worker.submit(self.server.models, lambda names: setattr(self, "models", names))

    def _enter(self, key: Key, text: str, *, untouched: bool) -> None:
        state, model = self.state, self.state.model
        if key.name == "model":
            offered = self.interaction.menu(self.models) or [text]
            self.open_model(offered[min(self.interaction.menu_row, len(offered) - 1)])
        elif key.name == "subset":
            state.face.with_subset(model, text)  # a mistake is reported now, while it can be mended
            self._change(lambda face: face.with_subset(model, text))
        elif not text:
            return
        elif key.name == "face":
            self.choose_face(model.number(_number_or_name(text, len(model.faces))))
        elif key.name == "eigenvector":
            if not text.isdecimal():
                raise InvalidInputError(f"“{text}” is not a number from 1 to {model.rank}.")
            self.choose_eigenvector(int(text))
        # The text that the field opened with is rounded: entering it must not move the weight.
        elif not (untouched and text == self.field_text(key)):
            slider = state.slider(key.item)
            value = slider.parse(text, in_sd=state.in_sd)
            self._change(lambda face: face.with_value(slider, value))

    def _choose(self, face: Face) -> None:
        self._change(lambda _: face)

    def _change(self, change: Callable[[Face], Face]) -> None:
        """Change the canvases that are checked now, after any face that is still on its way."""
        state, targets = self.state, self.state.targets
        self._worker.after(lambda: state.change(change, targets=targets))

    def _follow(self) -> None:
        for canvas, face in zip(self.canvases, self.state.desk.faces, strict=True):
            try:
                canvas.follow(face)
            except EigenloomError as error:
                self.complain(str(error))

    def _attach(self, state: State) -> None:
        model = state.model
        self.state = self._states[model.name, model.hash] = state
        self.canvases = [LiveCanvas(model, face, self._wake) for face in state.desk.faces]
        self.thumbnails = face_previews(model, self._wake)
        self.eigenvectors = eigenvector_previews(model, self._wake)
        # These may name a slider or a face that this model lacks.
        self.interaction.focus = self.interaction.hover = self.interaction.pressed = None
        self.interaction.editor = None

    def _detach(self) -> None:
        for live in self.canvases:
            live.canvas.close()
        self.thumbnails.close()
        self.eigenvectors.close()
