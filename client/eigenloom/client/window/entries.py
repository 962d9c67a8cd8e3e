"""What typing in a field, or picking from its list, does."""

from pathlib import Path

from eigenloom.client.window import fields
from eigenloom.client.window.interaction import MENUS, Key
from eigenloom.client.window.session import Session
from eigenloom.errors import EigenloomError, InvalidInputError


def offered(session: Session) -> list[str]:
    """All that the field being typed in has on its list."""
    editor = session.interaction.editor
    match editor.key.name if editor else "":
        case "model":
            return session.models
        case "colour":
            return list(session.findings.colourings)
        case "across" | "up":
            return list(fields.sides(session.state))
    return []


def edit(session: Session, key: Key) -> None:
    session.interaction.edit(key, text := fields.field_text(session.state, key))
    names = offered(session)
    session.interaction.menu_row = names.index(text) if text in names else 0
    if key.name == "model":
        session.worker.submit(
            session.server.models, lambda names: setattr(session, "models", names)
        )


def enter(session: Session) -> None:
    """Act on what has been typed. After a mistake the text stays, to be put right."""
    interaction = session.interaction
    if not (editor := interaction.editor):
        return
    try:
        _enter(session, editor.key, editor.text.strip(), untouched=editor.selected)
    except EigenloomError as error:
        session.complain(str(error))
        interaction.edit(editor.key, editor.text)
    else:
        interaction.editor = interaction.message = None


def step(session: Session, name: str, step: int) -> None:
    """Go to a neighbouring face or eigenvector."""
    editor, model = session.interaction.editor, session.state.model
    text = (
        editor.text
        if editor and editor.key.name == name
        else fields.field_text(session.state, Key(name))
    )
    last = len(model.faces) if name == "face" else model.rank
    number = min(max(int(text) + step, 1), last) if text.isdecimal() else 1
    (session.choose_face if name == "face" else session.choose_eigenvector)(number)
    session.interaction.edit(Key(name), str(number))


def move_in_menu(session: Session, step: int) -> None:
    last = len(session.interaction.menu(offered(session))) - 1
    session.interaction.menu_row = max(min(session.interaction.menu_row + step, last), 0)


def pick(session: Session, name: str) -> None:
    """Take a name from the list of the field that is being typed in."""
    interaction, state = session.interaction, session.state
    field = interaction.editor.key.name if interaction.editor else ""
    if field == "model":
        session.open_model(name)
    elif name not in offered(session):
        raise InvalidInputError(f"“{name}” is not on the list. Type less of it, to see what is.")
    elif field == "colour":
        state.choices.colour = name
    else:
        state.choices.orient(field, fields.sides(state)[name])
    interaction.editor = None


def _enter(session: Session, key: Key, text: str, *, untouched: bool) -> None:
    state, model = session.state, session.state.model
    if key.name in MENUS:
        names = session.interaction.menu(offered(session)) or [text]
        pick(session, names[min(session.interaction.menu_row, len(names) - 1)])
    elif key.name == "subset":
        session.keep_only(text)
    elif not text:
        return
    elif key.name == "file":
        session.examine(Path(text.strip("\"'")))
    elif key.name == "face":
        # The field shows a number, which must stay one even if a face has it as a name.
        session.choose_face(model.find(f"#{text}" if untouched and text.isdecimal() else text))
    elif key.name == "eigenvector":
        if not text.isdecimal():
            raise InvalidInputError(f"“{text}” is not a number from 1 to {model.rank}.")
        session.choose_eigenvector(int(text))
    # The text that the field opened with is rounded: entering it must not move the weight.
    elif not (untouched and text == fields.field_text(session.state, key)):
        session.set_slider(key.item, state.slider(key.item).parse(text, in_sd=state.in_sd))
