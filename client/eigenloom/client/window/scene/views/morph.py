"""The morph: which canvases it joins, and its sliders, under pictures of where they lead."""

from collections.abc import Iterator

from eigenloom.client.graphics import theme
from eigenloom.client.graphics.box import Box
from eigenloom.client.window.controller import Controller
from eigenloom.client.window.layout import Layout, SliderBoxes
from eigenloom.client.window.scene.controls import button, remark, ring, segments, slider_widgets
from eigenloom.client.window.state.choices import AVERAGE
from eigenloom.client.window.state.faces import CANVASES
from eigenloom.client.window.state.interaction import Control
from eigenloom.client.window.state.sliders import MORPH_REACH
from eigenloom.client.window.widgets import Paragraph, Picture, Plate, Text, Widget

_STOPS = range(round(100 * MORPH_REACH[0]), round(100 * MORPH_REACH[1]) + 1, 50)  # per cent
_ADVICE = "From the average, a morph past 100% is a caricature, and one below 0 is an anti-face."


def widgets(controller: Controller, layout: Layout) -> Iterator[Widget]:
    side, main = layout.body.cut_left(layout.px(290), layout.px(6))
    for box, content in ((side, _roles), (main, _sliders)):
        yield Plate(box, theme.COLUMN, 5)
        yield from content(controller, layout, box.inset(layout.px(12), layout.px(10)))


def _roles(controller: Controller, layout: Layout, box: Box) -> Iterator[Widget]:
    state, interaction, px = controller.state, controller.interaction, layout.px
    numbers = [str(n + 1) for n in range(CANVASES)]
    for role, text in (("start", "From"), ("end", "To"), ("result", "Show on")):
        row, box = box.cut_top(px(26), px(6))
        name, choice = row.cut_left(px(60))
        yield Text(name, text, theme.QUIET)
        if role != "start":
            choice, _ = choice.cut_left(round((choice.width - px(4)) * 2 / 3) + px(4))
        texts = [*numbers, "Average"] if role == "start" else numbers
        yield from segments(interaction, layout, choice, role, texts, state.choices.roles[role])
    if len(state.groups) != 2:
        yield Paragraph(box.inset(0, px(4)), _ADVICE)
        return
    ends = [state.choices.roles[role] for role in ("start", "end")]
    names = ["the average" if end == AVERAGE else str(end + 1) for end in ends]
    first, second = (group.name for group in state.groups)
    for n in range(2):
        row, box = box.cut_top(px(26), px(6))
        text = f"{first.capitalize()} of {names[n]}, {second} of {names[1 - n]}"
        yield button(interaction, row, Control("mix", n), text)


def _sliders(controller: Controller, layout: Layout, box: Box) -> Iterator[Widget]:
    state, px = controller.state, layout.px
    morph, face = state.morph, state.morphed
    if not state.page_sliders:
        yield from remark(layout, box, "Both ends are the same face", "Choose another for either.")
        return
    film, rows = box.cut_top(box.height - len(morph.sliders) * px(22))
    pitch = box.width // len(_STOPS)
    track = box.inset(pitch // 2 + px(6), 0)
    for n, row in enumerate(rows.rows(len(morph.sliders))):
        slider = morph.sliders[n]
        name, row = row.cut_left(track.x - box.x - px(7))
        body, value = row.cut_left(track.width + px(14))
        if slider.label or len(morph.sliders) > 1:
            yield Text(name, slider.label.capitalize() or "Both", theme.QUIET)
        if -1 - n in state.page_sliders:
            boxes = SliderBoxes(body, body.inset(px(7), 0), value)
            yield from slider_widgets(controller, face, -1 - n, boxes)
        else:
            yield Text(body, "The same at both ends", theme.FAINT, theme.SMALL, "centre")

    film, captions = film.cut_top(film.height - px(22), px(4))
    frame = film._replace(width=pitch - px(10)).fitted(state.model.shape)
    stops = [(morph.sliders[0], stop / 100) for stop in _STOPS]
    pictures = controller.enquiries.lines.get(stops, frame.height)
    start, end = (face.caption[0] for face in state.ends)
    for n, (stop, pixels) in enumerate(zip(_STOPS, pictures, strict=True)):
        x = track.x + track.width * n // (len(_STOPS) - 1)
        picture, control = frame._replace(x=x - frame.width // 2), Control("stop", stop)
        yield from ring(controller.interaction, layout, picture, control)
        yield Picture(picture, pixels, control=control)
        caption = captions._replace(x=x - pitch // 2 + px(3), width=pitch - px(6))
        if stop in (0, 100):
            yield Text(caption, end if stop else start, theme.TEXT, theme.STRONG, "centre")
        else:
            kind = morph.kind(stop / 100).capitalize() if morph.from_average else ""
            text = f"{kind} {stop}%".replace(" -", " −").strip()
            yield Text(caption, text, theme.FAINT, theme.SMALL, "centre")
