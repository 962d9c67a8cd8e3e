"""One window: events in, changed pixels out. It draws on any surface, on screen or off."""

import threading
from pathlib import Path

import pygame

from eigenloom.client import Server
from eigenloom.client.graphics.box import Box
from eigenloom.client.graphics.pen import Pen
from eigenloom.client.window.controller import Controller
from eigenloom.client.window.drawing.compositor import Compositor
from eigenloom.client.window.drawing.pictures import in_threads
from eigenloom.client.window.drawing.surfaces import Surfaces
from eigenloom.client.window.input.events import Events
from eigenloom.client.window.layout import lay_out, scale_for
from eigenloom.client.window.scene.screen import scene
from eigenloom.client.window.scene.stage import canvas_picture
from eigenloom.client.window.state.choices import Mode, View
from eigenloom.client.window.state.sliders import SLIDERS_PER_PAGE
from eigenloom.client.window.widgets import Widget, box_of, widget_at
from eigenloom.formats.files import user_path


class Window:
    def __init__(
        self,
        server: Server,
        *,
        model: str | None = None,
        figure: int = 3,
        scale: float | None = None,
        folder: Path | None = None,
    ) -> None:
        self.news = threading.Event()  # set by other threads when there is something to draw
        self.controller = Controller(
            server, model, figure, user_path(folder or ".").absolute(), self.news.set
        )
        self.widgets: list[Widget] = []
        self._wanted_scale = scale
        self._events = Events(self.controller)
        self._pen = Pen(pygame.Surface((0, 0)), 1)
        self._surfaces = Surfaces()
        self._laid_out_for: object = None
        self._revealed: int | None = None

    def draw_on(self, surface: pygame.Surface, least_scale: float = 0) -> None:
        """Start afresh on `surface`. Needed before the first step, and after a resize."""
        scale = scale_for(surface.get_size(), self._wanted_scale, least_scale)
        self._pen.surface, self._pen.scale = surface, scale
        self._compositor = Compositor(self._pen, self._surfaces)
        self._laid_out_for = None
        self._arrange()

    @property
    def typing_box(self) -> Box | None:
        """Where text is being typed."""
        editor = self.controller.interaction.editor
        return box_of(self.widgets, editor.control) if editor else None

    def step(self, events: list[pygame.event.Event]) -> list[pygame.Rect]:
        """Act on `events` and on what the server has sent. Return the parts that were redrawn."""
        self.news.clear()
        self._events.handle(events, self.layout, self.widgets)
        self.controller.update()
        self._arrange()
        self._prepare_moving()
        self.widgets = scene(self.controller, self.layout)
        # Scrolling or closing an overlay can put another control under a mouse that is still.
        interaction = self.controller.interaction
        over = widget_at(self.widgets, interaction.point)
        control = over.control if over else None
        if not interaction.pressed and interaction.hover != control:
            interaction.hover = control
            self.widgets = scene(self.controller, self.layout)
        return self._compositor.paint(self.widgets)

    def close(self) -> None:
        self.controller.close()

    def _prepare_moving(self) -> None:
        """Blend and scale each moving canvas in one go, while its pixels are in a core's cache."""
        controller = self.controller
        moving = [n for n in controller.state.visible if controller.canvases[n].blends]
        surfaces, layout = self._surfaces, self.layout
        list(in_threads(lambda n: surfaces.of(canvas_picture(controller, layout, n)), moving))

    def _arrange(self) -> None:
        state, size = self.controller.state, self._pen.surface.get_size()
        dotted = state.mode is Mode.MONOCHROME
        if self._laid_out_for != (state, dotted, state.view):
            self._laid_out_for = state, dotted, state.view
            rank = state.model.rank
            self.layout = lay_out(
                size,
                state.model.shape,
                # The other views need the height of a full page, however few the weights.
                rank if state.view is View.WEIGHTS else max(rank, SLIDERS_PER_PAGE),
                canvases=len(state.visible),
                dotted=dotted,
                grouped=len(state.groups) > 1,
                with_strip=state.view.has_strip,
                scale=self._pen.scale,
            )
        first, room, number = state.first_thumbnail, len(self.layout.thumbnails), state.face.number
        if number and number != self._revealed and not first < number <= first + room:
            first = number - 1 - room // 2
        self._revealed = number
        state.scroll_to(first, room)
