"""The status line: the connection, the canvas in hand, and a hint or the credit."""

from collections.abc import Iterator
from itertools import islice

from eigenloom.client.graphics import theme
from eigenloom.client.window.controller import Controller
from eigenloom.client.window.layout import DOTS, Layout
from eigenloom.client.window.remote.files import saved_suffixes
from eigenloom.client.window.scene import readings
from eigenloom.client.window.state.choices import Mode, View
from eigenloom.client.window.state.interaction import Control
from eigenloom.client.window.widgets import Plate, Text, Widget

_CATEGORIES_NAMED = 40  # more than the line has room for
_HINTS = {
    "model": "Another model on this server (M)",
    "face": "A face by number or name; the up and down keys step through them (F)",
    "eigenvector": "One eigenvector at 100 and the others at 0, in the stretch tone (E)",
    "subset": "Rebuild the face from these eigenvectors only; empty brings all back (S)",
    "average": "The average of all the faces' weights (A)",
    "random": "Weights drawn at random, spread as the faces' are (R)",
    "figure": "Set up one of the paper's figures, or save the canvases as one picture (P)",
    "mode": "How pictures are put on the screen; saved files are always exact (V)",
    "save": "Save each checked canvas as an exact PNG that carries its weights (Ctrl+S)",
    "canvas": "Click to work on this canvas; Shift+click to add it to those checked",
    "check": "Faces go to every checked canvas, and a slider moves them all",
    "units": "Read and type weights as they are, or in SD from the average (U)",
    "tone": "Leave out the mean, and spread the rest from black to white (T)",
    "live": "When off, the canvases wait for Display (L)",
    "display": "Send the sliders' face to every checked canvas (D)",
    "reset": "Back to the chosen face's own weights (Ctrl+R)",
    "slider": "Drag, scroll or use the arrow keys; Shift for fine steps; right-click to put back",
    "value": "Click to type a weight, such as -12.5 or 2 sd",
    "view": "What the panel shows (F2 to F7, or N for the next)",
    "part": "An axis can change only the shape, or only the texture",
    "start": "The canvas at 0%; from the average, a morph makes caricatures and anti-faces",
    "end": "The canvas at 100%",
    "result": "The canvas that the morph replaces",
    "stop": "Click to put the morph here",
    "mix": "Take the shape from one end, and the texture from the other",
    "across": "An axis or an eigenvector; type to narrow the list",
    "up": "An axis or an eigenvector; type to narrow the list",
    "colour": "The label that colours the dots",
    "map": "Click or drag to move the checked faces; right-click a dot to choose its face",
    "spectrum": "Click to see an eigenvector; right-click to rebuild the face from those up to it",
    "examine": "Treat this canvas's picture as a photograph",
    "hidden": "The memory recalls the face from the other pixels alone",
    "noise": "Noise added to the key, in grey levels",
    "hebbian": "Weigh each eigenvector by its eigenvalue, as the paper's equation 4 does",
    "reconstruction": "Click to put it on the checked canvases; distances are in grey levels",
    "recall": "Click to put it on the checked canvases; judge by RMSE, as cosines flatter",
    "clipped": "The share of this canvas's pixels that lie beyond black or white",
    "exact": "A picture is approximate while it moves, and exact at rest",
}


def widgets(controller: Controller, layout: Layout) -> Iterator[Widget]:
    state, meter, boxes = controller.state, controller.meter, layout.controls
    canvas = controller.canvases[state.desk.active].canvas
    yield Plate(layout.bands["status"], theme.BAR)

    def reading(
        name: str, text: str, colour: theme.Colour = theme.FAINT, dot: theme.Colour | None = None
    ) -> Text:
        return Text(boxes[name], text, colour, theme.SMALL, dot=dot, control=Control(name))

    if controller.refusal:
        yield reading("server", f"Refused by {controller.server.address}", theme.ERROR, theme.ERROR)
    elif controller.server.status.connected:
        yield reading("server", controller.server.address, dot=theme.GOOD)
    else:
        yield reading(
            "server", f"Reconnecting to {controller.server.address}", theme.ERROR, theme.ERROR
        )
    round_trip_s = meter.status.round_trip_s or controller.server.status.round_trip_s
    yield reading("round trip", readings.round_trip_text(round_trip_s))
    yield reading("sent", f"↑ {readings.rate_text(meter.sent_per_s)}")
    yield reading("received", f"↓ {readings.rate_text(meter.received_per_s)}")
    clipping = theme.WARNING if canvas.clipped >= 0.001 else theme.FAINT
    yield reading("clipped", readings.clipped_text(canvas.clipped), clipping)
    if controller.worker.pending:
        yield reading("exact", "Working…", dot=theme.WARNING)
    elif canvas.exact:
        yield reading("exact", "Exact", dot=theme.GOOD)
    else:
        yield reading("exact", "Approximate", dot=theme.WARNING)

    hover = controller.interaction.hover
    hint = _HINTS.get(hover.name, "") if hover else ""
    if hover and hover.name == "value" and state.view is not View.WEIGHTS:
        hint = "Click to type a number"
    elif hover and hover.name == "save" and len(saved_suffixes(state.model)) > 1:
        hint = "Save each checked canvas as a PNG, with its landmarks as .tem (Ctrl+S)"
    elif hover and hover.name == "left out":
        others = islice(controller.enquiries.left_out(hover.item).items(), _CATEGORIES_NAMED)
        hint = "This axis leaves out the faces of: " + ", ".join(f"{c} ({n:,})" for c, n in others)
    elif hover and hover.name == "canvas" and state.mode is Mode.MONOCHROME:
        picture, (height, width) = layout.canvases[0].picture, state.model.shape[:2]
        if picture.width < width * DOTS or picture.height < height * DOTS:
            hint = "Drag to pan. Ctrl+1 to Ctrl+5 bring the other canvases into view."
    ink = theme.QUIET if hint else theme.FAINT
    yield Text(
        boxes["credit"], readings.keys_text(hint) or state.model.credit, ink, theme.SMALL, "right"
    )
