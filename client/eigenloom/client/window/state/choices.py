"""What each view of the panel is set to. None of it is a face, so none of it is undone."""

from dataclasses import dataclass, field
from enum import Enum

from eigenloom.client.window.state.examinations import Examination
from eigenloom.client.window.state.faces import CANVASES

AVERAGE = CANVASES  # in place of a canvas, at the start of a morph
HIDDEN = ("nothing", "eyes", "mouth", "top", "left")
NOISE = (0, 20, 40, 80)  # SD, in grey levels


class Mode(Enum):
    """How pictures are put on the screen. The weights and saved files are the same in each."""

    FULL = "Full"
    LEVELS = "16 levels"
    MONOCHROME = "Monochrome"


class View(Enum):
    WEIGHTS = "Weights"
    AXES = "Axes"
    MORPH = "Morph"
    MAP = "Map"
    PHOTOGRAPH = "Photograph"
    EIGENVALUES = "Eigenvalues"

    @property
    def has_strip(self) -> bool:
        """The others have no sliders, and need the height."""
        return self in (View.WEIGHTS, View.AXES, View.MORPH)


@dataclass
class Choices:
    plane: dict[str, int]  # the sliders that run "across" and "up" the map
    colour: str | None = None  # what the map is coloured by; None until the labels are known
    part: int = 0  # what an axis acts on, as an index into `State.parts`
    roles: dict[str, int] = field(default_factory=lambda: {"start": 0, "result": 1, "end": 2})
    photograph: Examination | None = None
    hidden: int = 1  # an index into HIDDEN
    noise: int = 0  # an index into NOISE
    hebbian: bool = False

    def cast(self, role: str, canvas: int) -> None:
        """Give a canvas a role in the morph. A role that it had goes to another canvas."""
        _assign(self.roles, role, canvas)
        for other in ("result", "end"):
            if self.roles[other] == AVERAGE:
                self.roles[other] = min(set(range(CANVASES)) - set(self.roles.values()))

    def orient(self, side: str, slider: int) -> None:
        _assign(self.plane, side, slider)


def _assign(places: dict[str, int], name: str, value: int) -> None:
    """Set one place. Another that held the value swaps with it."""
    places.update({other: places[name] for other, held in places.items() if held == value})
    places[name] = value
