"""What each control does when it is clicked, or its key is pressed."""

from eigenloom.client import Tone
from eigenloom.client.window import entries, faces
from eigenloom.client.window.choices import View
from eigenloom.client.window.faces import Face
from eigenloom.client.window.interaction import FIELDS, Key
from eigenloom.client.window.photographs import Recalled
from eigenloom.client.window.session import Session
from eigenloom.client.window.state import Mode


def activate(session: Session, key: Key) -> None:
    """Do what a click on a control does."""
    state, model = session.state, session.state.model
    match key.name:
        case name if name in FIELDS or name == "value":
            entries.edit(session, key)
        case "menu" if key.item < len(entries.offered(session)):
            entries.pick(session, entries.offered(session)[key.item])
        case "reopen":
            session.open_model(model.name)
        case "view":
            state.view = list(View)[key.item]
            session.interaction.editor = None
            if session.interaction.focus != key:
                session.interaction.focus = None
        case "thumbnail":
            session.choose_face(key.item)
        case "average":
            session.choose(faces.average_face(model))
        case "random":
            session.choose(faces.random_face(model))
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
            session.change(lambda face: face.with_tone(tone))
        case "live":
            session.worker.after(lambda: state.set_live(not state.live))
        case "display":
            session.worker.after(state.display)
        case "reset":
            session.change(Face.reset)
        case "undo":
            session.worker.after(state.undo)
        case "redo":
            session.worker.after(state.redo)
        case "previous" | "next":
            session.turn_page(1 if key.name == "next" else -1)
        case "save":
            session.save()
        case "help":
            session.interaction.help = not session.interaction.help
        case "quit":
            session.running = False
        case _:
            _activate_in_view(session, key)


def _activate_in_view(session: Session, key: Key) -> None:
    state, choices = session.state, session.state.choices
    match key.name:
        case "part" | "hidden" | "noise":
            setattr(choices, key.name, key.item)
        case "hebbian":
            choices.hebbian = not choices.hebbian
        case "start" | "end" | "result":
            choices.cast(key.name, key.item)
        case "stop":
            session.worker.after(lambda: state.show_morph([key.item / 100] * len(state.groups)))
        case "mix":
            session.worker.after(lambda: state.show_morph([key.item, 1 - key.item]))
        case "examine":
            session.examine_canvas()
        case "reconstruction" if choices.photograph:
            session.choose(choices.photograph.face)
        case "recall" if isinstance(recalled := session.findings.recalled(), Recalled):
            session.choose(recalled.face)
