"""The whole screen, band by band from the top of the window."""

from eigenloom.client.window.controller import Controller
from eigenloom.client.window.layout import Layout
from eigenloom.client.window.scene import panel, stage, status, strip, toolbar
from eigenloom.client.window.scene.overlays import overlays
from eigenloom.client.window.widgets import Widget


def scene(controller: Controller, layout: Layout) -> list[Widget]:
    """Return everything on screen, from the back to the front, which is Tab's order too."""
    bands = (toolbar, stage, panel, strip, status)
    under = [widget for band in bands for widget in band.widgets(controller, layout)]
    return [*under, *overlays(controller, layout, under)]
