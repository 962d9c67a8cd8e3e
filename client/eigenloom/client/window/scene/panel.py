"""The panel's heading, above the view that is open."""

from collections.abc import Iterator
from typing import Literal

from eigenloom.client.graphics import theme
from eigenloom.client.window.controller import Controller
from eigenloom.client.window.layout import Layout
from eigenloom.client.window.scene.controls import button, check_box, segments
from eigenloom.client.window.scene.views import VIEWS
from eigenloom.client.window.state.choices import View
from eigenloom.client.window.state.interaction import Control
from eigenloom.client.window.state.work import State
from eigenloom.client.window.widgets import Plate, Text, Widget


def widgets(controller: Controller, layout: Layout) -> Iterator[Widget]:
    state, interaction, boxes = controller.state, controller.interaction, layout.controls
    yield Plate(layout.bands["panel"], theme.PANEL, control=Control("panel"))
    views, chosen = [view.value for view in View], list(View).index(state.view)
    yield from segments(interaction, layout, boxes["view"], "view", views, chosen)
    if state.desk.draft:
        yield Text(boxes["heading"], "Waiting for Display", theme.WARNING)
    elif state.view is View.MORPH:
        result = state.choices.roles["result"]
        shown = state.desk.faces[result].morph is state.morph
        words = "Canvas" if shown else "Move a slider to put the morph on canvas"
        yield Text(
            boxes["heading"]._replace(width=layout.px(280)), f"{words} {result + 1}", theme.QUIET
        )
    else:
        first, *others = sorted(state.targets, key=lambda n: n != state.desk.active)
        along = "".join(f", {n + 1}" for n in others)
        yield Text(
            boxes["heading"], f"Canvas{(others and 'es') or ''} {first + 1}{along}", theme.QUIET
        )

    if state.pages > 1:
        yield Text(boxes["page"], _page_text(state), theme.QUIET, theme.BODY, "centre")
        for name, arrow, enabled in (
            ("previous", "<", state.page > 0),
            ("next", ">", state.page < state.pages - 1),
        ):
            yield button(interaction, boxes[name], Control(name), arrow, enabled=enabled)
    if state.view is View.WEIGHTS:
        units = ("Weight", "SD")
        yield from segments(interaction, layout, boxes["units"], "units", units, state.in_sd)
    stretched = state.face.tone == "stretch"
    yield check_box(interaction, boxes["tone"], Control("tone"), "Stretch tone", stretched)
    yield check_box(interaction, boxes["live"], Control("live"), "Live", state.live)
    targets = [state.desk.faces[n] for n in state.targets]
    resettable = targets if state.live else [state.face]
    for name, enabled in (
        ("display", any(face is not state.face for face in targets)),
        ("undo", state.can_undo),
        ("redo", state.can_redo),
        ("reset", any(face.edited or face.subset for face in resettable)),
    ):
        urgent = name == "display" and state.desk.draft is not None
        kind: Literal["primary", "plain"] = "primary" if urgent else "plain"
        yield button(
            interaction, boxes[name], Control(name), name.capitalize(), kind, enabled=enabled
        )
    yield from VIEWS[state.view](controller, layout)


def _page_text(state: State) -> str:
    if state.view is View.AXES or len(state.groups) > 1:
        return f"Page {state.page + 1} of {state.pages}"
    shown = state.page_weights[0]
    return f"{shown.start + 1}–{shown.stop} of {state.model.rank}"
