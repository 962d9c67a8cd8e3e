"""What the keys do."""

from collections.abc import Sequence
from dataclasses import replace

import pygame

from eigenloom.client.window.controller import Controller
from eigenloom.client.window.desktop import clipboard_text
from eigenloom.client.window.input import editing
from eigenloom.client.window.input.activation import activate
from eigenloom.client.window.input.mouse import FINE, STEP_SD
from eigenloom.client.window.layout import Layout
from eigenloom.client.window.state.choices import Mode, View
from eigenloom.client.window.state.interaction import FIELDS, LONGEST_TEXT, MENUS, Control, Editor
from eigenloom.client.window.widgets import Button, CheckBox, Field, Widget

_LETTERS = {
    "m": "model",
    "f": "face",
    "e": "eigenvector",
    "s": "subset",
    "a": "average",
    "r": "random",
    "p": "figure",
    "t": "tone",
    "l": "live",
    "d": "display",
    "?": "help",
}
_COMMANDS = {
    pygame.K_z: "undo",
    pygame.K_y: "redo",
    pygame.K_r: "reset",
    pygame.K_s: "save",
    pygame.K_q: "quit",
    pygame.K_w: "quit",
}
_SHIFTED_COMMANDS = {pygame.K_z: "redo", pygame.K_s: "save figure"}
_VIEWS = (pygame.K_F2, pygame.K_F3, pygame.K_F4, pygame.K_F5, pygame.K_F6, pygame.K_F7)
_ENTER = (pygame.K_RETURN, pygame.K_KP_ENTER)
_ACROSS = {pygame.K_LEFT: -1, pygame.K_RIGHT: 1}
_DOWN = {pygame.K_UP: -1, pygame.K_DOWN: 1}
_ENDS = {pygame.K_HOME: -LONGEST_TEXT, pygame.K_END: LONGEST_TEXT}
_PAGES = {pygame.K_PAGEUP: -1, pygame.K_PAGEDOWN: 1}


def is_command(modifiers: int) -> bool:
    """Return whether Ctrl or Cmd is held. Windows reports AltGr, which types, as Ctrl with Alt."""
    held = modifiers & (pygame.KMOD_CTRL | pygame.KMOD_GUI)
    return bool(held) and not modifiers & pygame.KMOD_ALT


def type_text(controller: Controller, text: str) -> None:
    """Take typed characters. Shortcuts are characters too, so that they follow the layout."""
    interaction, state = controller.interaction, controller.state
    focus, letter = interaction.focus, text.lower()
    if interaction.pressed or (interaction.help and text != "?"):
        return
    if interaction.editor:
        interaction.editor = interaction.editor.typed(text)
        interaction.menu_row = 0
    elif focus and focus.name == "slider" and text in "0123456789+-.":
        interaction.editor = Editor(Control("value", focus.item), text, len(text))
    elif focus and focus.name in FIELDS and text.isdecimal():
        interaction.editor = Editor(focus, text, len(text))
    elif focus and focus.name not in FIELDS and text == " ":
        activate(controller, focus)
    elif letter in _LETTERS:
        activate(controller, Control(_LETTERS[letter]))
    elif letter == "u":
        state.in_sd = not state.in_sd
    elif letter == "n":
        activate(controller, Control("view", (list(View).index(state.view) + 1) % len(View)))
    elif letter == "v":
        activate(controller, Control("mode", (list(Mode).index(state.mode) + 1) % len(Mode)))


def compose(controller: Controller, text: str) -> None:
    """Show what an input method is in the middle of."""
    if editor := controller.interaction.editor:
        controller.interaction.editor = replace(editor, composing=text)


def press_key(
    controller: Controller, layout: Layout, widgets: Sequence[Widget], code: int, modifiers: int
) -> None:
    interaction, focus = controller.interaction, controller.interaction.focus
    shift = bool(modifiers & pygame.KMOD_SHIFT)
    # macOS passes on the keys that work an input method, such as the Enter that takes its word.
    if interaction.pressed or (interaction.editor and interaction.editor.composing):
        return
    if is_command(modifiers):
        _command(controller, code, shift)
    elif code == pygame.K_F1 or interaction.help:
        if code in (pygame.K_F1, pygame.K_ESCAPE):
            activate(controller, Control("help"))
    elif code == pygame.K_ESCAPE:
        if not (interaction.editor and focus and focus.name == "slider"):
            interaction.focus = None
        interaction.editor = interaction.message = None
    elif code == pygame.K_TAB:
        _tab(controller, widgets, -1 if shift else 1)
    elif code in _VIEWS:
        activate(controller, Control("view", _VIEWS.index(code)))
    elif code in _PAGES:
        controller.turn_page(_PAGES[code])
    elif interaction.editor:
        _edit(controller, interaction.editor, code)
    elif focus and focus.name == "slider":
        _slider(controller, layout, focus.item, code, shift)
    elif focus and code in _ENTER:
        activate(controller, focus)
    elif focus and focus.name in ("face", "eigenvector") and code in _DOWN:
        editing.step(controller, focus.name, -_DOWN[code])
    elif code in _ACROSS or code in _DOWN:
        hover = interaction.hover
        if hover and hover.name in ("slider", "value"):
            interaction.focus = Control("slider", hover.item)
            _slider(controller, layout, hover.item, code, shift)
        elif shown := controller.state.page_sliders:
            interaction.focus = Control("slider", shown[0])


def _command(controller: Controller, code: int, shift: bool) -> None:
    interaction = controller.interaction
    if code == pygame.K_a and interaction.editor:
        interaction.edit(interaction.editor.control, interaction.editor.text)
    elif code == pygame.K_v and interaction.editor:
        type_text(controller, " ".join(clipboard_text().splitlines()))
    elif pygame.K_1 <= code <= pygame.K_5:
        interaction.editor = None
        activate(controller, Control("canvas", code - pygame.K_1))
    elif code in _COMMANDS:
        interaction.editor = None
        activate(controller, Control((shift and _SHIFTED_COMMANDS.get(code)) or _COMMANDS[code]))


def _edit(controller: Controller, editor: Editor, code: int) -> None:
    interaction = controller.interaction
    if code in _ENTER:
        editing.enter(controller)
    elif code in (pygame.K_BACKSPACE, pygame.K_DELETE):
        interaction.editor = editor.erased(forward=code == pygame.K_DELETE)
    elif code in _ACROSS or code in _ENDS:
        interaction.editor = editor.moved({**_ACROSS, **_ENDS}[code])
    elif code in _DOWN and editor.control.name in MENUS:
        editing.move_in_menu(controller, _DOWN[code])
    elif code in _DOWN and editor.control.name in ("face", "eigenvector"):
        editing.step(controller, editor.control.name, -_DOWN[code])


def _slider(controller: Controller, layout: Layout, index: int, code: int, shift: bool) -> None:
    if code in _ACROSS:
        controller.nudge(index, _ACROSS[code] * STEP_SD * (FINE if shift else 1))
    elif code in _DOWN and controller.state.view is not View.WEIGHTS:
        if index in (shown := controller.state.page_sliders):
            place = min(max(shown.index(index) + _DOWN[code], 0), len(shown) - 1)
            controller.interaction.focus = Control("slider", shown[place])
    elif code in _DOWN:
        index += _DOWN[code] * (layout.slider_rows if shift else 1)
        index = min(max(index, 0), controller.state.model.rank - 1)
        controller.state.turn_to_slider(index)
        controller.interaction.focus = Control("slider", index)
    elif code in _ENTER:
        activate(controller, Control("value", index))
    elif code in (pygame.K_BACKSPACE, pygame.K_DELETE):
        controller.restore(index)


def _tab(controller: Controller, widgets: Sequence[Widget], step: int) -> None:
    """Move the focus on. The sliders are one stop: the arrow keys move among them."""
    interaction, state = controller.interaction, controller.state
    editor, focus = interaction.editor, interaction.focus
    if editor and not editor.selected:
        editing.enter(controller)
        if interaction.editor:
            return
    interaction.editor = None
    stops = [w.control for w in widgets if w.control and isinstance(w, Button | CheckBox | Field)]
    if shown := state.page_sliders:
        stops.append(focus if focus and focus.name == "slider" else Control("slider", shown[0]))
    at = stops.index(focus) + step if focus in stops else min(step, 0)
    interaction.focus = stop = stops[at % len(stops)]
    if stop.name in FIELDS:
        activate(controller, stop)
