"""What each control does when it is clicked, or its key is pressed."""

from eigenloom.client import Tone
from eigenloom.client.window.controller import Controller
from eigenloom.client.window.input import editing
from eigenloom.client.window.state import faces
from eigenloom.client.window.state.choices import Mode, View
from eigenloom.client.window.state.examinations import Recollection
from eigenloom.client.window.state.faces import Face
from eigenloom.client.window.state.interaction import FIELDS, Control


def activate(controller: Controller, control: Control) -> None:
    """Do what a click on a control does."""
    state, model = controller.state, controller.state.model
    match control.name:
        case name if name in FIELDS or name == "value":
            editing.edit(controller, control)
        case "menu" if control.item < len(controller.offered):
            editing.pick(controller, controller.offered[control.item])
        case "reopen":
            controller.open_model(model.name)
        case "view":
            state.view = list(View)[control.item]
            controller.interaction.editor = None
            if controller.interaction.focus != control:
                controller.interaction.focus = None
        case "thumbnail":
            controller.choose_face(control.item)
        case "average":
            controller.choose(faces.average_face(model))
        case "random":
            controller.choose(faces.random_face(model))
        case "canvas":
            state.select(control.item)
        case "check":
            state.toggle(control.item)
        case "mode":
            state.mode = list(Mode)[control.item]
        case "units":
            state.in_sd = bool(control.item)
        case "tone":
            tone: Tone = "natural" if state.face.tone == "stretch" else "stretch"
            controller.change(lambda face: face.with_tone(tone))
        case "live":
            controller.worker.after(lambda: state.set_live(not state.live))
        case "display":
            controller.worker.after(state.display)
        case "reset":
            controller.change(Face.reset)
        case "undo":
            controller.worker.after(state.undo)
        case "redo":
            controller.worker.after(state.redo)
        case "previous" | "next":
            controller.turn_page(1 if control.name == "next" else -1)
        case "save":
            controller.save()
        case "save figure":
            controller.save_figure()
        case "help":
            controller.interaction.help = not controller.interaction.help
        case "quit":
            controller.running = False
        case _:
            _activate_in_view(controller, control)


def _activate_in_view(controller: Controller, control: Control) -> None:
    state, choices = controller.state, controller.state.choices
    match control.name:
        case "part" | "hidden" | "noise":
            setattr(choices, control.name, control.item)
        case "hebbian":
            choices.hebbian = not choices.hebbian
        case "start" | "end" | "result":
            choices.cast(control.name, control.item)
        case "stop":
            controller.worker.after(
                lambda: state.show_morph([control.item / 100] * len(state.groups))
            )
        case "mix":
            controller.worker.after(lambda: state.show_morph([control.item, 1 - control.item]))
        case "examine":
            controller.examine_canvas()
        case "reconstruction" if choices.photograph:
            controller.choose(choices.photograph.face)
        case "recall" if isinstance(recalled := controller.enquiries.recalled(), Recollection):
            controller.choose(recalled.face)
