"""Where the faces, the question and the buttons of a trial go, in pixels."""

from dataclasses import dataclass

from eigenloom.client.graphics import DESIGN_SIZE
from eigenloom.client.graphics.box import Box
from eigenloom.errors import InvalidInputError

# For a screen of DESIGN_SIZE.
_QUESTION, _GAP, _LABEL, _BUTTON, _FOOT = 76, 20, 30, 52, 44
_TALLEST_FACE = 0.5  # of the screen


@dataclass(frozen=True)
class Layout:
    scale: float
    question: Box
    faces: list[Box]
    labels: list[Box]  # under the faces
    buttons: list[Box]
    captions: list[Box]  # under the buttons
    foot: Box
    fixation: tuple[int, int]


def lay_out(
    screen: tuple[int, int], face: tuple[int, int], faces: int, buttons: int, *, exact: bool
) -> Layout:
    """Sizes are (width, height). Unless `exact`, a face is scaled to suit the screen."""
    (width, height), scale = screen, min(screen[0] / DESIGN_SIZE[0], screen[1] / DESIGN_SIZE[1])
    top, gap, label, button, foot = (
        round(length * scale) for length in (_QUESTION, _GAP, _LABEL, _BUTTON, _FOOT)
    )
    # Equal margins above and below keep the faces, and so the fixation cross, in the middle.
    margin = max(top, foot + (button + label + gap if buttons else 0))
    stage = Box(0, 0, width, height).inset(gap, margin)
    under = 0 if buttons else label
    gap_x = 3 * gap if faces == 2 else gap

    def zoom(columns: int) -> float:
        rows = -(-faces // columns)
        across = (stage.width - gap_x * (columns - 1)) // columns
        return min(across / face[0], (stage.height // rows - under) / face[1])

    tallest = _TALLEST_FACE * height / face[1]

    def merit(columns: int) -> tuple[float, int]:
        """A ragged last row is worth having only if it makes the faces clearly larger."""
        return min(zoom(columns), tallest) * (0.85 if faces % columns else 1), -(-faces % columns)

    # Two faces are answered as left and right, so they are never stacked.
    choices = [2] if faces == 2 else range(1, faces + 1)
    columns = max(choices, key=merit)
    if exact and zoom(columns) < 1:
        columns = max(choices, key=zoom)
    most = zoom(columns)
    if exact and most < 1:
        raise InvalidInputError(
            f"[finish] size is {list(face)}, too large for this study on a screen of {width} x "
            f"{height}. Give at most {[int(side * most) for side in face]}, or leave it out."
        )
    factor = 1 if exact else min(most, tallest)
    wide, tall = int(face[0] * factor), int(face[1] * factor)
    rows = -(-faces // columns)
    upper = (height - rows * (tall + under) + under) // 2
    boxes = [
        box
        for row in range(rows)
        for box in _row(
            min(columns, faces - row * columns),
            wide,
            tall,
            gap_x,
            upper + row * (tall + under),
            width,
        )
    ]
    button_width = round((240 if buttons == 2 else 76) * scale)
    keys = _row(buttons, button_width, button, gap // 2, boxes[-1].bottom + gap, width)
    reach = 0 if buttons == 2 else button_width // 2 * min(buttons - 2, 2)
    return Layout(
        scale,
        Box(gap, upper - top, width - 2 * gap, top),
        boxes,
        [Box(box.x, box.bottom, box.width, gap) for box in boxes],
        keys,
        [Box(key.x - reach, key.bottom, key.width + 2 * reach, label) for key in keys],
        Box(gap, height - foot, width - 2 * gap, foot),
        (width // 2, height // 2),
    )


def _row(count: int, wide: int, tall: int, gap: int, top: int, width: int) -> list[Box]:
    left = (width - count * (wide + gap) + gap) // 2
    return [Box(left + n * (wide + gap), top, wide, tall) for n in range(count)]
