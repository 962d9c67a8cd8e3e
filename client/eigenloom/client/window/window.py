"""One window: events in, changed pixels out. It draws on any surface, on screen or off."""

import threading
from pathlib import Path

import pygame

from eigenloom.client import Server
from eigenloom.client.window import keyboard
from eigenloom.client.window.drawing import Painter
from eigenloom.client.window.layout import lay_out
from eigenloom.client.window.mouse import Mouse
from eigenloom.client.window.pictures import side_by_side
from eigenloom.client.window.scene import scene
from eigenloom.client.window.session import Session
from eigenloom.client.window.state import Mode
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
        self.session = Session(server, model, figure, (folder or Path()).absolute(), self.news.set)
        self.widgets: list[Widget] = []
        self._scale = scale
        self._mouse = Mouse(self.session)
        self._point = (-1, -1)
        self._shift = False
        self._laid_out_for: object = None
        self._revealed: int | None = None

    def draw_on(self, surface: pygame.Surface) -> None:
        """Start afresh on `surface`. Needed before the first step, and after a resize."""
        self._surface = surface
        self._laid_out_for = None
        self._arrange()

    def step(self, events: list[pygame.event.Event]) -> list[pygame.Rect]:
        """Act on `events` and on what the server has sent. Return the parts that were redrawn."""
        self.news.clear()
        for event in events:
            try:
                self._handle(event)
            except EigenloomError as error:
                self.session.complain(str(error))
        if dropped := [Path(event.file) for event in events if event.type == pygame.DROPFILE]:
            self.session.load(dropped)
        self.session.update()
        self._arrange()
        # Reading a moving canvas's picture is what blends it.
        canvases = (self.session.canvases[n].canvas for n in self.session.state.visible)
        side_by_side(lambda canvas: canvas.image, [c for c in canvases if not c.exact])
        self.widgets = scene(self.session, self.layout)
        # Scrolling or closing an overlay can put another control under a mouse that is still.
        interaction, over = self.session.interaction, widget_at(self.widgets, self._point)
        if not interaction.pressed and interaction.hover != (key := over.key if over else None):
            interaction.hover = key
            self.widgets = scene(self.session, self.layout)
        return self._painter.paint(self.widgets)

    def close(self) -> None:
        self.session.close()

    def _arrange(self) -> None:
        state, size = self.session.state, self._surface.get_size()
        dotted = state.mode is Mode.MONOCHROME
        if self._laid_out_for != (state, dotted):
            self._laid_out_for = state, dotted
            self.layout = lay_out(
                size,
                state.model.shape,
                state.model.rank,
                canvases=len(state.visible),
                dotted=dotted,
                scale=self._scale,
            )
            self._painter = Painter(self._surface, self.layout.scale)
        first, room, number = state.first_thumbnail, len(self.layout.thumbnails), state.face.number
        if number and number != self._revealed and not first < number <= first + room:
            first = number - 1 - room // 2
        self._revealed = number
        state.scroll_to(first, room)

    def _handle(self, event: pygame.event.Event) -> None:
        session, mouse = self.session, self._mouse
        if event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
            self._point = event.pos
        elif event.type in (pygame.KEYDOWN, pygame.KEYUP):
            # pygame.key.get_mods() is ahead of events that waited in the queue.
            self._shift = bool(event.mod & pygame.KMOD_SHIFT)
        elif event.type == pygame.WINDOWLEAVE and not session.interaction.pressed:
            self._point, session.interaction.hover = (-1, -1), None
        over = widget_at(self.widgets, self._point)
        match event.type:
            case pygame.QUIT:
                session.running = False
            case pygame.WINDOWFOCUSLOST:  # the button may come up in another window
                mouse.release(None, shift=False)
            case pygame.MOUSEMOTION:
                mouse.move(self._point, over, shift=self._shift)
            case pygame.MOUSEBUTTONDOWN if event.button == pygame.BUTTON_LEFT:
                mouse.press(self._point, over, self.layout, shift=self._shift)
            case pygame.MOUSEBUTTONDOWN if event.button == pygame.BUTTON_RIGHT:
                mouse.right_click(over)
            case pygame.MOUSEBUTTONUP if event.button == pygame.BUTTON_LEFT:
                mouse.release(over, shift=self._shift)
            case pygame.MOUSEWHEEL if not session.interaction.pressed:
                # macOS turns the wheel sideways while Shift is held.
                mouse.wheel(over, self.layout, event.y or -event.x, shift=self._shift)
            case pygame.KEYDOWN:
                keyboard.press_key(session, self.layout, event.key, event.mod)
            case pygame.TEXTINPUT:
                keyboard.type_text(session, event.text)
