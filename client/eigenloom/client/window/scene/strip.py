"""The strip of the model's faces."""

from collections.abc import Iterator
from functools import lru_cache

from eigenloom.client.graphics import theme
from eigenloom.client.graphics.box import Box
from eigenloom.client.window.controller import Controller
from eigenloom.client.window.layout import Layout
from eigenloom.client.window.state.interaction import Control
from eigenloom.client.window.widgets import Picture, Plate, Text, Widget


def widgets(controller: Controller, layout: Layout) -> Iterator[Widget]:
    state, model, px = controller.state, controller.state.model, layout.px
    if "strip" not in layout.bands:
        return
    yield Plate(layout.bands["strip"], theme.BAR, control=Control("strip"))
    line, learned = layout.controls["legend"]._replace(height=px(18)), int(model.learned.sum())
    yield Text(line, "Faces", theme.TEXT, theme.STRONG)
    for row, text, colour in (
        (1, f"{learned:,} learned", theme.GOOD),
        (2, f"{len(model.faces) - learned:,} novel", theme.FAINT),
    ):
        yield Text(line._replace(y=line.y + row * line.height), text, colour, theme.SMALL)

    first, total = state.first_thumbnail, len(model.faces)
    numbers = range(first + 1, min(first + len(layout.thumbnails), total) + 1)
    pictures = controller.enquiries.faces.get(numbers, layout.thumbnail_height)
    for number, cell, pixels in zip(numbers, layout.thumbnails, pictures, strict=False):
        picture, over = _thumbnail(
            number,
            bool(model.learned[number - 1]),
            cell,
            layout.thumbnail_height,
            model.shape,
            layout.scale,
        )
        chosen = number == state.face.number
        if chosen or controller.interaction.hover == ("thumbnail", number):
            yield Plate(picture.inset(-px(2), -px(2)), theme.ACCENT if chosen else theme.QUIET, 2)
        yield Picture(picture, pixels)
        yield from over

    if total > len(layout.thumbnails):
        bar, control = layout.controls["scrollbar"], Control("scrollbar")
        rail = bar.centred(bar.width, px(4))
        width = max(rail.width * len(numbers) // total, px(24))
        x = rail.x + (rail.width - width) * first // (total - len(layout.thumbnails))
        lit = controller.interaction.hover == control
        yield Plate(rail, theme.PANEL, 2)
        yield Plate(rail._replace(x=x, width=width), theme.QUIET if lit else theme.TRACK, 2)
        yield Widget(bar, control=control)


@lru_cache(maxsize=128)  # in most frames, the strip is as it was in the last
def _thumbnail(
    number: int, learned: bool, cell: Box, height: int, shape: tuple[int, ...], scale: float
) -> tuple[Box, list[Widget]]:
    """Return where a face's picture goes, and the widgets that go over it."""
    picture, line, bar = (
        cell._replace(height=height).fitted(shape),
        round(13 * scale),
        round(2 * scale),
    )
    below = cell._replace(y=cell.bottom - line, height=line)
    over: list[Widget] = [
        Text(below, str(number), theme.GOOD if learned else theme.FAINT, theme.TINY, "centre")
    ]
    if learned:  # the bar says so to those who cannot tell the colours apart
        over.append(Plate(picture._replace(y=picture.bottom - bar, height=bar), theme.GOOD))
    return picture, [*over, Widget(cell.inset(-bar, 0), control=Control("thumbnail", number))]
