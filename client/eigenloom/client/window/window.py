"""One window: events in, changed pixels out. It draws on any surface, on screen or off."""

import threading
from pathlib import Path

import pygame

from eigenloom.client import Server
from eigenloom.client.window.controller import Controller
from eigenloom.client.window.drawing.compositor import Compositor
from eigenloom.client.window.drawing.pictures import side_by_side
from eigenloom.client.window.input import keyboard
from eigenloom.client.window.input.mouse import Mouse
from eigenloom.client.window.layout import lay_out
from eigenloom.client.window.scene.screen import scene
from eigenloom.client.window.state.choices import Mode, View
from eigenloom.client.window.state.sliders import SLIDERS_PER_PAGE
from eigenloom.client.window.widgets import Widget, widget_at
from eigenloom.errors import EigenloomError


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
            server, model, figure, (folder or Path()).absolute(), self.news.set
        )
        self.widgets: list[Widget] = []
        self._scale = scale
        self._mouse = Mouse(self.controller)
        self._shift = False
        self._laid_out_for: object = None
        self._revealed: int | None = None

    def draw_on(self, surface: pygame.Surface) -> None:
        """Start afresh on `surface`. Needed before the first step, and after a resize."""
        self._surface = surface
        self._laid_out_for = None
        self._arrange()
        self._compositor = Compositor(surface, self.layout.scale)

    def step(self, events: list[pygame.event.Event]) -> list[pygame.Rect]:
        """Act on `events` and on what the server has sent. Return the parts that were redrawn."""
        self.news.clear()
        for event in events:
            try:
                self._handle(event)
            except EigenloomError as error:
                self.controller.complain(str(error))
        if dropped := [Path(event.file) for event in events if event.type == pygame.DROPFILE]:
            self.controller.load(dropped)
        self.controller.update()
        self._arrange()
        # Reading a moving canvas's picture is what blends it.
        canvases = (self.controller.canvases[n].canvas for n in self.controller.state.visible)
        side_by_side(lambda canvas: canvas.image, [c for c in canvases if not c.exact])
        self.widgets = scene(self.controller, self.layout)
        # Scrolling or closing an overlay can put another control under a mouse that is still.
        interaction = self.controller.interaction
        over = widget_at(self.widgets, interaction.point)
        if not interaction.pressed and interaction.hover != (
            control := over.control if over else None
        ):
            interaction.hover = control
            self.widgets = scene(self.controller, self.layout)
        return self._compositor.paint(self.widgets)

    def close(self) -> None:
        self.controller.close()

    def _arrange(self) -> None:
        state, size = self.controller.state, self._surface.get_size()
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
                scale=self._scale,
            )
        first, room, number = state.first_thumbnail, len(self.layout.thumbnails), state.face.number
        if number and number != self._revealed and not first < number <= first + room:
            first = number - 1 - room // 2
        self._revealed = number
        state.scroll_to(first, room)

    def _handle(self, event: pygame.event.Event) -> None:
        controller, mouse, interaction = self.controller, self._mouse, self.controller.interaction
        if event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
            interaction.point = event.pos
        elif event.type in (pygame.KEYDOWN, pygame.KEYUP):
            # pygame.key.get_mods() is ahead of events that waited in the queue.
            self._shift = bool(event.mod & pygame.KMOD_SHIFT)
        elif event.type == pygame.WINDOWLEAVE and not interaction.pressed:
            interaction.point, interaction.hover = (-1, -1), None
        over = widget_at(self.widgets, point := interaction.point)
        match event.type:
            case pygame.QUIT:
                controller.running = False
            case pygame.WINDOWFOCUSLOST:  # the button may come up in another window
                mouse.release(None, shift=False)
            case pygame.MOUSEMOTION:
                mouse.move(point, over, shift=self._shift)
            case pygame.MOUSEBUTTONDOWN if event.button == pygame.BUTTON_LEFT:
                mouse.press(point, over, self.layout, shift=self._shift)
            case pygame.MOUSEBUTTONDOWN if event.button == pygame.BUTTON_RIGHT:
                mouse.right_click(point, over, self.layout)
            case pygame.MOUSEBUTTONUP if event.button == pygame.BUTTON_LEFT:
                mouse.release(over, shift=self._shift)
            case pygame.MOUSEWHEEL if not interaction.pressed:
                # macOS turns the wheel sideways while Shift is held.
                mouse.wheel(over, self.layout, event.y or -event.x, shift=self._shift)
            case pygame.KEYDOWN:
                keyboard.press_key(controller, self.layout, self.widgets, event.key, event.mod)
            case pygame.TEXTINPUT:
                keyboard.type_text(controller, event.text)
