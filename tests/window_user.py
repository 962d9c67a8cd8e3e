"""A person at the window, which is drawn off screen, for its tests and benchmark."""

import numpy as np
import pygame
from pygame.event import Event

from eigenloom.client.window.running import settle
from eigenloom.client.window.state.choices import View
from eigenloom.client.window.state.interaction import Control
from eigenloom.client.window.window import Window


class User:
    """Works a window through events, and reads it through what is drawn."""

    def __init__(self, server, size=(1280, 720), **options):
        self.surface = pygame.Surface(size, depth=32)
        self.open(Window(server, **options))

    def open(self, window):
        self.window, self.controller = window, window.controller
        window.draw_on(self.surface)
        settle(window)

    @property
    def state(self):
        return self.controller.state

    @property
    def texts(self):
        return [widget.text for widget in self.window.widgets if hasattr(widget, "text")]

    def widget(self, name, item=0):
        return next(
            widget for widget in self.window.widgets if widget.control == Control(name, item)
        )

    def send(self, *events, wait=True):
        changed = self.window.step(list(events))
        if wait:
            settle(self.window)
        return changed

    def point(self, point, **options):
        return self.send(Event(pygame.MOUSEMOTION, pos=point), **options)

    def click(self, name, item=0, **options):
        self.click_at(self.widget(name, item).box.centre, **options)

    def click_at(self, point, button=1, **options):
        kinds = pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP
        self.send(*(Event(kind, pos=point, button=button) for kind in kinds), **options)

    def show(self, view):
        self.click("view", [each.value for each in View].index(view))

    def drag(self, start, *points, release=True):
        self.send(Event(pygame.MOUSEBUTTONDOWN, pos=start, button=1))
        for point in points:
            self.point(point, wait=False)
        if release:
            self.send(Event(pygame.MOUSEBUTTONUP, pos=points[-1], button=1))

    def press(self, key, mod=0, **options):
        down, up = Event(pygame.KEYDOWN, key=key, mod=mod), Event(pygame.KEYUP, key=key, mod=0)
        self.send(down, up, **options)

    def type(self, text, **options):
        """Type characters all at once. A newline is the Enter key."""
        enter = Event(pygame.KEYDOWN, key=pygame.K_RETURN, mod=0)
        self.send(
            *(enter if c == "\n" else Event(pygame.TEXTINPUT, text=c) for c in text), **options
        )

    def pixels(self, box=None):
        part = self.surface.subsurface(box) if box else self.surface
        return np.swapaxes(pygame.surfarray.array3d(part), 0, 1)

    def image(self, canvas):
        return self.controller.canvases[canvas].canvas.image
