"""What typing in a field, or picking from its list, does."""

from eigenloom.client.window.controller import Controller
from eigenloom.client.window.remote.figures import FIGURE_LIST
from eigenloom.client.window.state import fields
from eigenloom.client.window.state.interaction import MENUS, Control
from eigenloom.errors import EigenloomError, InvalidInputError
from eigenloom.formats.files import user_path


def edit(controller: Controller, control: Control) -> None:
    controller.interaction.edit(control, text := fields.field_text(controller.state, control))
    names = controller.offered
    controller.interaction.menu_row = names.index(text) if text in names else 0
    if control.name == "model":
        controller.worker.submit(
            controller.server.models, lambda names: setattr(controller, "models", names)
        )


def enter(controller: Controller) -> None:
    """Act on what has been typed. After a mistake the text stays, to be put right."""
    interaction = controller.interaction
    if not (editor := interaction.editor):
        return
    try:
        _enter(controller, editor.control, editor.text.strip(), untouched=editor.selected)
    except EigenloomError as error:
        controller.complain(str(error))
        interaction.edit(editor.control, editor.text)
    else:
        interaction.editor = interaction.message = None


def step(controller: Controller, name: str, step: int) -> None:
    """Go to a neighbouring face or eigenvector."""
    editor, model = controller.interaction.editor, controller.state.model
    text = (
        editor.text
        if editor and editor.control.name == name
        else fields.field_text(controller.state, Control(name))
    )
    last = len(model.faces) if name == "face" else model.rank
    number = min(max(int(text) + step, 1), last) if text.isdecimal() else 1
    (controller.choose_face if name == "face" else controller.choose_eigenvector)(number)
    controller.interaction.edit(Control(name), str(number))


def move_in_menu(controller: Controller, step: int) -> None:
    last = len(controller.interaction.menu(controller.offered)) - 1
    controller.interaction.menu_row = max(min(controller.interaction.menu_row + step, last), 0)


def pick(controller: Controller, name: str) -> None:
    """Take a name from the list of the field that is being typed in."""
    interaction, state = controller.interaction, controller.state
    field = interaction.editor.control.name if interaction.editor else ""
    if field == "model":
        controller.open_model(name)
    elif name not in controller.offered:
        raise InvalidInputError(f"“{name}” is not on the list. Type less of it, to see what is.")
    elif field == "figure" and name in FIGURE_LIST:
        controller.show_figure(FIGURE_LIST[name])
    elif field == "figure":
        controller.save_figure()
    elif field == "colour":
        state.choices.colour = name
    else:
        state.choices.orient(field, fields.sides(state)[name])
    interaction.editor = None


def _enter(controller: Controller, control: Control, text: str, *, untouched: bool) -> None:
    state, model = controller.state, controller.state.model
    if control.name in MENUS:
        names = controller.interaction.menu(controller.offered) or [text]
        pick(controller, names[min(controller.interaction.menu_row, len(names) - 1)])
    elif control.name == "subset":
        controller.keep_only(text)
    elif not text:
        return
    elif control.name == "file":
        controller.examine(user_path(text.strip("\"'")))
    elif control.name == "face":
        # The field shows a number, which must stay one even if a face has it as a name.
        controller.choose_face(model.find(f"#{text}" if untouched and text.isdecimal() else text))
    elif control.name == "eigenvector":
        if not text.isdecimal():
            raise InvalidInputError(f"“{text}” is not a number from 1 to {model.rank}.")
        controller.choose_eigenvector(int(text))
    # The text that the field opened with is rounded: entering it must not move the weight.
    elif not (untouched and text == fields.field_text(controller.state, control)):
        controller.set_slider(
            control.item, state.slider(control.item).parse(text, in_sd=state.in_sd)
        )
