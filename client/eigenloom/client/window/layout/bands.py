"""The boxes of each band, in pixels. Lengths are written for a 1280 x 720 window, and scaled."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from eigenloom.client.graphics import DESIGN_SIZE
from eigenloom.client.graphics.box import Box
from eigenloom.client.window.state.sliders import SLIDERS_PER_PAGE

SMALLEST_SCALE = 0.5
DOTS = 4  # a monochrome pixel is this many dots wide and high

_SCALE_STEP = 1 / 16
_MARGIN = 16
_CAPTION = 46
_CAPTION_WIDTH = 210
_HEADINGS = 20  # above groups of sliders
_GAP = ""  # in a row: the entry that takes up the width left over

# Name, width, and the space after it.
_TOOLBAR = (
    ("model", 192, 12),
    ("face", 104, 6),
    ("eigenvector", 142, 6),
    ("subset", 148, 6),
    ("average", 68, 6),
    ("random", 68, 6),
    ("figure", 98, 0),
    (_GAP, 0, 0),
    ("mode", 216, 12),
    ("save", 48, 4),
    ("help", 46, 4),
    ("quit", 44, 0),
)
_PANEL_BAR = (
    ("view", 380, 12),
    (_GAP, 0, 4),
    ("previous", 26, 0),
    ("page", 132, 0),
    ("next", 26, 12),
    ("units", 104, 14),
    ("tone", 98, 8),
    ("live", 50, 4),
    ("display", 64, 12),
    ("undo", 50, 4),
    ("redo", 50, 4),
    ("reset", 52, 0),
)
_STATUS = (
    ("server", 200, 8),
    ("round trip", 124, 8),
    ("sent", 80, 4),
    ("received", 84, 8),
    ("clipped", 96, 8),
    ("exact", 90, 8),
    (_GAP, 0, 0),
)


class CanvasBoxes(NamedTuple):
    picture: Box
    check: Box
    title: Box
    note: Box


class SliderBoxes(NamedTuple):
    body: Box  # the label and the track
    track: Box
    value: Box


@dataclass(frozen=True)
class Layout:
    window: Box
    scale: float
    bands: Mapping[str, Box]  # toolbar, stage, panel, strip and status, from the top down
    body: Box  # the part of the panel that a view fills
    controls: Mapping[str, Box]
    canvases: Sequence[CanvasBoxes]
    thumbnails: Sequence[Box]  # each a picture above its number
    thumbnail_height: int
    sliders: Sequence[SliderBoxes]  # down each column in turn
    slider_rows: int

    def px(self, length: float) -> int:
        return round(length * self.scale)


def scale_for(size: tuple[int, int], wanted: float | None, least: float = 0) -> float:
    """Return the scale of type and controls: what is wanted, but no more than fits.

    With none wanted, they grow from `least` half as fast as the window, which leaves the rest to
    the faces. They do so in steps, so that resizing seldom has to set all the type again.
    """
    fits = min(size[0] / DESIGN_SIZE[0], size[1] / DESIGN_SIZE[1])
    grown = min(max((1 + fits) / 2, least), fits) // _SCALE_STEP * _SCALE_STEP
    return max(min(wanted or grown, fits), SMALLEST_SCALE)


def lay_out(
    size: tuple[int, int],
    shape: Sequence[int],
    sliders: int,
    *,
    canvases: int,
    dotted: bool = False,
    grouped: bool = False,
    with_strip: bool = True,
    scale: float | None = None,
) -> Layout:
    """Lay out a window of `size` for (H, W) pictures. `dotted` ones keep their own size.

    `grouped` sliders have headings. Without the strip, the panel has its room.
    """
    zoom = scale_for(size, scale)

    def px(length: float) -> int:
        return round(length * zoom)

    width, height = max(size[0], px(DESIGN_SIZE[0])), max(size[1], px(DESIGN_SIZE[1]))
    inner = Box(0, 0, width, height).inset(px(_MARGIN), 0)
    digits, sliders = len(str(sliders)), min(sliders, SLIDERS_PER_PAGE)
    sliders, headings = (SLIDERS_PER_PAGE, px(_HEADINGS)) if grouped else (sliders, 0)
    columns = 8 if sliders > SLIDERS_PER_PAGE // 2 else 4
    rows = -(-sliders // columns)

    # The faces take the height that they can use. What is left loosens the rest.
    cell = inner.columns(canvases, px(12))[0].width
    wanted = shape[0] * DOTS if dotted else cell * shape[0] // shape[1]
    row, thumbnail = px(19), px(46)
    around = px(44) + px(12) + px(_CAPTION) + px(34) + px(46) + headings + px(24)
    spare = max(height - around - wanted - thumbnail - rows * row, 0)
    looser = min(spare * 2 // 3 // rows, px(7))
    row += looser
    # In steps, or each frame of a resize would fetch or resample them all.
    thumbnail += px(8) * min((spare - looser * rows) // px(8), 4)

    toolbar = Box(0, 0, width, px(44))
    status = Box(0, height - px(24), width, px(24))
    strip = Box(0, status.y - px(34) - thumbnail, width, px(34) + thumbnail)
    tall = px(46) + headings + rows * row
    panel = Box(0, strip.y - tall, width, tall + (0 if with_strip else strip.height))
    stage = Box(0, toolbar.bottom, width, panel.y - toolbar.bottom)

    def across(y: int, tall: int) -> Box:
        return Box(inner.x, y, inner.width, tall)

    easel, gap = across(stage.y + px(12), stage.height - px(12)), px(24 if dotted else 12)
    if dotted:  # side by side, to be compared
        together = canvases * (max(shape[1] * DOTS, px(_CAPTION_WIDTH)) + gap) - gap
        easel = easel.centred(min(together, easel.width), easel.height)
    legend = Box(inner.x, strip.y + px(8), px(96), thumbnail + px(16))
    shelf = Box(legend.right, legend.y, inner.right - legend.right, legend.height)
    pitch = min(max(thumbnail * shape[1] // shape[0], px(38)), 2 * thumbnail) + px(4)
    body = across(panel.y + px(40), panel.height - px(46))
    grid = across(body.y + headings, row).inset(px(2), 0).columns(columns, px(10))
    return Layout(
        window=Box(0, 0, width, height),
        scale=zoom,
        bands={
            "toolbar": toolbar,
            "stage": stage,
            "panel": panel,
            **({"strip": strip} if with_strip else {}),
            "status": status,
        },
        body=body,
        controls={
            **_row(across(px(8), px(28)), _TOOLBAR, "", zoom),
            **_row(across(panel.y + px(8), px(26)), _PANEL_BAR, "heading", zoom),
            **_row(across(status.y + 1, status.height - 1), _STATUS, "credit", zoom),
            "legend": legend,
            "scrollbar": Box(shelf.x, shelf.bottom, shelf.width, strip.bottom - shelf.bottom),
        },
        canvases=[_canvas(box, shape, dotted, zoom) for box in easel.columns(canvases, gap)],
        thumbnails=shelf.columns(shelf.width // pitch, px(4)),
        thumbnail_height=thumbnail,
        sliders=[
            _slider(grid[n // rows]._replace(y=grid[0].y + n % rows * row), digits, zoom)
            for n in range(sliders)
        ],
        slider_rows=rows,
    )


def _row(
    row: Box, entries: Sequence[tuple[str, int, int]], gap_name: str, zoom: float
) -> dict[str, Box]:
    spare = row.width - sum(round(wide * zoom) + round(after * zoom) for _, wide, after in entries)
    boxes, x = {}, row.x
    for name, wide, after in entries:
        box = Box(x, row.y, spare if name == _GAP else round(wide * zoom), row.height)
        if name or gap_name:
            boxes[name or gap_name] = box
        x = box.right + round(after * zoom)
    return boxes


def _canvas(cell: Box, shape: Sequence[int], dotted: bool, zoom: float) -> CanvasBoxes:
    room = cell._replace(height=cell.height - round(_CAPTION * zoom))
    if dotted:
        picture = room.centred(min(shape[1] * DOTS, room.width), min(shape[0] * DOTS, room.height))
    else:
        picture = room.fitted(shape)
    line = round(17 * zoom)
    x = min(picture.x, cell.right - round(_CAPTION_WIDTH * zoom))
    check = Box(x, picture.bottom + round(7 * zoom), round(38 * zoom), line)
    title = Box(check.right, check.y, cell.right - check.right, line)
    return CanvasBoxes(picture, check, title, title._replace(y=title.bottom))


def _slider(cell: Box, digits: int, zoom: float) -> SliderBoxes:
    body = cell._replace(width=cell.width - round(47 * zoom))
    label, knob = round((8 + 6.5 * max(digits, 2)) * zoom), round(6 * zoom)
    return SliderBoxes(
        body=body,
        track=Box(body.x + label, body.y, body.width - label - knob, body.height),
        value=Box(body.right, body.y, cell.right - body.right, body.height),
    )
