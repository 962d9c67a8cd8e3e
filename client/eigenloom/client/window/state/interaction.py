"""What the mouse and the keyboard are in the middle of."""

from dataclasses import dataclass, replace
from typing import NamedTuple

LONGEST_TEXT = 400
MAP_FIELDS = ("across", "up", "colour")
MENUS = ("model", "figure", *MAP_FIELDS)  # the fields that offer a list
FIELDS = (*MENUS, "face", "eigenvector", "subset", "file")


class Control(NamedTuple):
    """Something that can be clicked or typed in: its kind, and which one of them it is."""

    name: str
    item: int = 0


@dataclass(frozen=True)
class Editor:
    """A line of text being typed. It opens selected, so that typing replaces it."""

    control: Control
    text: str
    caret: int
    selected: bool = False
    composing: str = ""  # what an input method, or a dead key, has yet to hand over

    def typed(self, text: str) -> "Editor":
        before, after = self._halves()
        return self._joined((before + text)[: LONGEST_TEXT - len(after)], after)

    def erased(self, *, forward: bool) -> "Editor":
        before, after = self._halves()
        return self._joined(before, after[1:]) if forward else self._joined(before[:-1], after)

    def moved(self, step: int) -> "Editor":
        if self.selected:
            step *= LONGEST_TEXT
        return replace(self, caret=min(max(self.caret + step, 0), len(self.text)), selected=False)

    def _halves(self) -> tuple[str, str]:
        return ("", "") if self.selected else (self.text[: self.caret], self.text[self.caret :])

    def _joined(self, before: str, after: str) -> "Editor":
        return Editor(self.control, before + after, len(before))


@dataclass(frozen=True)
class Message:
    text: str
    error: bool
    until_s: float


@dataclass
class Interaction:
    point: tuple[int, int] = (-1, -1)  # of the mouse
    hover: Control | None = None
    pressed: Control | None = None
    focus: Control | None = None
    editor: Editor | None = None
    menu_row: int = 0
    help: bool = False
    message: Message | None = None

    def edit(self, control: Control, text: str) -> None:
        self.editor = Editor(control, text, len(text), selected=True)
        self.focus = Control("slider", control.item) if control.name == "value" else control

    def menu(self, names: list[str]) -> list[str]:
        """Return the names to offer: those that match what is typed, an exact match first."""
        if not self.editor or self.editor.control.name not in MENUS:
            return []
        typed = "" if self.editor.selected else self.editor.text.strip()
        matches = (name for name in names if typed.casefold() in name.casefold())
        return sorted(matches, key=lambda name: name != typed)
