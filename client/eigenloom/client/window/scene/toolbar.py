"""The top band: what to choose, the mode, and Save."""

from collections.abc import Iterator

from eigenloom.client.graphics import theme
from eigenloom.client.window.controller import Controller
from eigenloom.client.window.layout import Layout
from eigenloom.client.window.scene.controls import button, field, segments
from eigenloom.client.window.state.choices import Mode
from eigenloom.client.window.state.interaction import Control
from eigenloom.client.window.widgets import Plate, Widget


def widgets(controller: Controller, layout: Layout) -> Iterator[Widget]:
    interaction, model, boxes = controller.interaction, controller.state.model, layout.controls
    yield Plate(layout.bands["toolbar"], theme.BAR)
    for name, placeholder in (
        ("model", "name"),
        ("face", f"1–{len(model.faces)}"),
        ("eigenvector", f"1–{model.rank}"),
        ("subset", "e.g. 1-20,35"),
    ):
        yield field(controller, boxes[name], name, placeholder)
    for name in ("average", "random"):
        yield button(interaction, boxes[name], Control(name), name.capitalize())
    yield field(controller, boxes["figure"], "figure", "3–5")
    modes, chosen = [mode.value for mode in Mode], list(Mode).index(controller.state.mode)
    yield from segments(interaction, layout, boxes["mode"], "mode", modes, chosen)
    for name in ("save", "help", "quit"):
        yield button(interaction, boxes[name], Control(name), name.capitalize())
