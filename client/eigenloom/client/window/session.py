"""What the user can ask for, carried out against a server without ever waiting for it."""

import time
from collections.abc import Callable, Hashable
from pathlib import Path

from eigenloom.client import Model, Server, Tone
from eigenloom.client.window import faces, fields
from eigenloom.client.window.canvases import LiveCanvas
from eigenloom.client.window.choices import View
from eigenloom.client.window.faces import Face
from eigenloom.client.window.findings import Findings
from eigenloom.client.window.interaction import MENUS, Interaction, Key, Message
from eigenloom.client.window.morphs import HALFWAY
from eigenloom.client.window.photographs import Photograph, Recalled, examine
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
        self._states: dict[tuple[str, str], State] = {}
        self._attach(opening_state(server.model(model or self.models[0]), figure))
        self._worker = Worker(wake, self.complain)

    @property
    def busy(self) -> bool:
        """Whether anything that was asked for has yet to arrive."""
        settled = all(live.canvas.exact for live in self.canvases)
        return self._worker.pending > 0 or self.findings.busy or not settled

    @property
    def refusal(self) -> EigenloomError | None:
        """Why the server will not draw a canvas: its token is revoked, say, or its model gone."""
        errors = (live.canvas.error for live in self.canvases)
        return next(filter(None, errors), self.findings.replaced)

    @property
    def offered(self) -> list[str]:
        """All that the field being typed in has on its list."""
        editor = self.interaction.editor
        match editor.key.name if editor else "":
            case "model":
                return self.models
            case "colour":
                return list(self.findings.colourings)
            case "across" | "up":
                return list(fields.sides(self.state))
        return []

    def update(self) -> None:
        """Take in what has arrived, and send out what has changed."""
        self._worker.deliver()
        self.findings.update(self._worker)
        self._follow()
        self._drop_hidden_focus()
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
            case "across" | "up" | "colour" | "file":
                self._edit(key)
            case "menu" if key.item < len(self.offered):
                self._pick(self.offered[key.item])
            case "reopen":
                self.open_model(model.name)
            case "view":
                state.view = list(View)[key.item]
                self.interaction.editor = None
                if self.interaction.focus != key:
                    self.interaction.focus = None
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
            case _:
                self._activate_in_view(key)

    def field_text(self, key: Key) -> str:
        return fields.field_text(self.state, key)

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
        last = len(self.interaction.menu(self.offered)) - 1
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
            self._set(index, slider.from_sd(HALFWAY))
        else:
            self._change(lambda face: face.with_value(slider, slider.value(face.preset)))

    def keep_only(self, eigenvectors: str) -> None:
        model = self.state.model
        self.state.face.with_subset(model, eigenvectors)  # a mistake is reported now, to be mended
        self._change(lambda face: face.with_subset(model, eigenvectors))

    def open_model(self, name: str) -> None:
        """Change to another model. The work on this one is there again on coming back."""

        def find() -> State:
            model = self.server.model(name)
            return self._states.get((model.name, model.hash)) or opening_state(model, 3)

        def show(state: State) -> None:
            if state is not self.state:
                state.mode, state.in_sd = self.state.mode, self.state.in_sd
                state.view = self.state.view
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
                lambda: [p.name for face in shown for p in save_face(state.model, face, folder)],
                lambda names: self.say(f"Saved {', '.join(names)} in {folder}"),
            )

        self._worker.after(write)

    def load(self, paths: list[Path]) -> None:
        """Restore one saved face to the checked canvases, or several from the first canvas on.

        A picture that carries no weights is a photograph.
        """
        state, targets, visible = self.state, self.state.targets, self.state.visible

        def show(found: tuple[list[Face], list[Path]]) -> None:
            loaded, photographs = found
            if photographs:
                self.examine(photographs[0])
            if len(photographs) > 1:
                self.say(f"One photograph is shown at a time: this is {photographs[0].name}.")
            if len(loaded) == 1:
                state.place(dict.fromkeys(targets, loaded[0]))
            elif loaded:
                state.place(dict(zip(visible, loaded, strict=False)))
            if len(loaded) > len(visible):
                self.say(f"There is room for the first {len(visible)} of these faces.")

        self._worker.submit(lambda: load_faces(state.model, paths), show)

    def examine(self, source: Path | Face) -> None:
        """Show a photograph in its view. A file's reconstruction goes to the checked canvases."""
        state, targets = self.state, self.state.targets

        def show(photograph: Photograph) -> None:
            state.choices.photograph, state.view = photograph, View.PHOTOGRAPH
            if isinstance(source, Path):
                state.change(lambda _: photograph.face, targets=targets)

        self._worker.submit(lambda: examine(state.model, source), show)

    def _activate_in_view(self, key: Key) -> None:
        state, choices = self.state, self.state.choices
        match key.name:
            case "part" | "hidden" | "noise":
                setattr(choices, key.name, key.item)
            case "hebbian":
                choices.hebbian = not choices.hebbian
            case "start" | "end" | "result":
                choices.cast(key.name, key.item)
            case "stop":
                self._worker.after(lambda: state.show_morph([key.item / 100] * len(state.groups)))
            case "mix":
                self._worker.after(lambda: state.show_morph([key.item, 1 - key.item]))
            case "examine":
                self._worker.after(lambda: self.examine(state.face))
            case "reconstruction" if choices.photograph:
                self._choose(choices.photograph.face)
            case "recall" if isinstance(recalled := self.findings.recalled(), Recalled):
                self._choose(recalled.face)

    def _edit(self, key: Key) -> None:
        self.interaction.edit(key, text := self.field_text(key))
        self.interaction.menu_row = self.offered.index(text) if text in self.offered else 0
        if key.name == "model":
            self._worker.submit(self.server.models, lambda names: setattr(self, "models", names))

    def _pick(self, name: str) -> None:
        """Take a name from the list of the field that is being typed in."""
        interaction, state = self.interaction, self.state
        field = interaction.editor.key.name if interaction.editor else ""
        if field == "model":
            self.open_model(name)
        elif name not in self.offered:
            raise InvalidInputError(
                f"“{name}” is not on the list. Type less of it, to see what is."
            )
        elif field == "colour":
            state.choices.colour = name
        else:
            state.choices.orient(field, fields.sides(state)[name])
        interaction.editor = None

    def _enter(self, key: Key, text: str, *, untouched: bool) -> None:
        state, model = self.state, self.state.model
        if key.name in MENUS:
            offered = self.interaction.menu(self.offered) or [text]
            self._pick(offered[min(self.interaction.menu_row, len(offered) - 1)])
        elif key.name == "subset":
            self.keep_only(text)
        elif not text:
            return
        elif key.name == "file":
            self.examine(Path(text.strip("\"'")))
        elif key.name == "face":
            # The field shows a number, which must stay one even if a face has it as a name.
            self.choose_face(model.find(f"#{text}" if untouched and text.isdecimal() else text))
        elif key.name == "eigenvector":
            if not text.isdecimal():
                raise InvalidInputError(f"“{text}” is not a number from 1 to {model.rank}.")
            self.choose_eigenvector(int(text))
        # The text that the field opened with is rounded: entering it must not move the weight.
        elif not (untouched and text == self.field_text(key)):
            self._set(key.item, state.slider(key.item).parse(text, in_sd=state.in_sd))

    def _set(self, index: int, value: float) -> None:
        state, slider, run = self.state, self.state.slider(index), object()
        if index < 0:
            state.show_morph(run=run)
        self._change(lambda face: face.with_value(slider, value), run)

    def _drop_hidden_focus(self) -> None:
        focus = self.interaction.focus
        if focus and focus.name == "slider" and focus.item not in self.state.page_sliders:
            self.interaction.focus = self.interaction.editor = None

    def _choose(self, face: Face) -> None:
        self._change(lambda _: face)

    def _change(self, change: Callable[[Face], Face], run: Hashable = None) -> None:
        """Change the canvases that are checked now, after any face that is still on its way."""
        state, targets = self.state, self.state.targets
        self._worker.after(lambda: state.change(change, targets=targets, run=run))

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
        self.findings = Findings(state, self._wake, self.complain)
        # These may name a slider or a face that this model lacks.
        self.interaction.focus = self.interaction.hover = self.interaction.pressed = None
        self.interaction.editor = self.interaction.message = None

    def _detach(self) -> None:
        for live in self.canvases:
            live.canvas.close()
        self.findings.close()
