"""The controls that every part of the window uses, as widgets that show hover and focus."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Literal

from msgspec.structs import replace

from eigenloom.client.graphics import theme
from eigenloom.client.graphics.box import Box
from eigenloom.client.window.controller import Controller
from eigenloom.client.window.layout import Layout, SliderBoxes
from eigenloom.client.window.scene import readings
from eigenloom.client.window.state.faces import Face
from eigenloom.client.window.state.fields import field_text
from eigenloom.client.window.state.interaction import MENUS, Control, Interaction
from eigenloom.client.window.state.sliders import SLIDERS_PER_PAGE, Slider, Span
from eigenloom.client.window.widgets import (
    Button,
    CheckBox,
    Field,
    Gauge,
    Plate,
    Readout,
    Text,
    Widget,
)


def button(
    interaction: Interaction,
    box: Box,
    control: Control,
    text: str,
    kind: Literal["plain", "flat", "chosen", "primary"] = "plain",
    *,
    enabled: bool = True,
) -> Button:
    hover = interaction.hover == control
    pressed = hover and interaction.pressed == control
    focus = interaction.focus == control
    return Button(box, text, kind, enabled, pressed, control=control, hover=hover, focus=focus)


def check_box(
    interaction: Interaction, box: Box, control: Control, text: str, checked: bool
) -> CheckBox:
    hover, focus = interaction.hover == control, interaction.focus == control
    return CheckBox(box, text, checked, control=control, hover=hover, focus=focus)


def segments(
    interaction: Interaction, layout: Layout, box: Box, name: str, texts: Sequence[str], chosen: int
) -> Iterator[Widget]:
    """A row of buttons of which one is chosen, each about as wide as its text."""
    yield Plate(box, theme.WELL, 6)
    box = box.inset(layout.px(2), layout.px(2))
    shares, x = [len(text) + 3 for text in texts], box.x
    for n, text in enumerate(texts):
        right = box.x + box.width * sum(shares[: n + 1]) // sum(shares)
        part, x = box._replace(x=x, width=right - x), right
        yield button(interaction, part, Control(name, n), text, "chosen" if n == chosen else "flat")


def field(controller: Controller, box: Box, name: str, placeholder: str = "") -> Field:
    interaction, control = controller.interaction, Control(name)
    editor = interaction.editor
    return Field(
        box,
        name.capitalize(),
        field_text(controller.state, control),
        placeholder,
        editor if editor and editor.control == control else None,
        menu=name in MENUS,
        control=control,
        hover=interaction.hover == control,
        focus=interaction.focus == control,
    )


def ring(
    interaction: Interaction, layout: Layout, picture: Box, control: Control
) -> Iterator[Widget]:
    """What goes behind a picture that can be clicked."""
    if interaction.hover == control:
        yield Plate(picture.inset(-layout.px(2), -layout.px(2)), theme.QUIET, 2)


def remark(layout: Layout, box: Box, heading: str, text: str = "") -> Iterator[Widget]:
    """Words in the middle of a box that has nothing else to show."""
    upper, lower = box.centred(box.width, layout.px(44)).rows(2)
    yield Text(upper if text else box, heading, theme.QUIET, theme.STRONG, "centre")
    if text:
        yield Text(lower, text, theme.FAINT, theme.BODY, "centre")


def slider_widgets(
    controller: Controller, face: Face, index: int, boxes: SliderBoxes
) -> tuple[Gauge, Readout]:
    """The slider with an index, as it stands for `face`."""
    interaction, slider = controller.interaction, controller.state.slider(index)
    values = slider.value(face.weights), slider.value(face.preset)
    span = face.spans.get(slider.title)
    gauge, readout = _slider(slider, index, boxes, *values, span, controller.state.in_sd)
    hover, focus, editor = interaction.hover, interaction.focus, interaction.editor
    if gauge.control in (hover, focus):
        gauge = replace(gauge, hover=hover == gauge.control, focus=focus == gauge.control)
    if editor and editor.control == readout.control:
        readout = replace(readout, editor=editor)
    elif hover == readout.control:
        readout = replace(readout, hover=True)
    return gauge, readout


@lru_cache(maxsize=2 * SLIDERS_PER_PAGE)  # in a drag, all but one are as in the last frame
def _slider(
    slider: Slider,
    index: int,
    boxes: SliderBoxes,
    value: float,
    preset: float,
    widened: Span | None,
    in_sd: bool,
) -> tuple[Gauge, Readout]:
    span, moved = slider.span(value, preset, widened), abs(value - preset) > slider.deviation * 1e-6
    # Every axis follows any other a little. Only those that the user moved are marked.
    moved = moved and (slider.unit == "weight" or widened is not None)

    def position(value: float) -> int:
        return round(min(max(span.share(value), 0), 1) * boxes.track.width)

    gauge = Gauge(
        boxes.body,
        slider.label if slider.unit == "weight" else "",
        boxes.track,
        knob=position(value),
        average=position(slider.average),
        preset=position(preset) if moved else None,
        control=Control("slider", index),
    )
    number = slider.reading(value, in_sd=in_sd)
    if slider.unit == "%":
        text = f"{readings.weight_text(round(number)).partition('.')[0]}%"
    elif slider.unit == "sd":
        text = f"{readings.sd_text(number)} SD"
    else:
        text = (readings.sd_text if in_sd else readings.weight_text)(number)
    ink = theme.FAINT if not value else theme.WARNING if moved else theme.TEXT
    return gauge, Readout(boxes.value, text, ink, control=Control("value", index))
