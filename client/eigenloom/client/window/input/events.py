"""Which of pygame's events go to the mouse, and which to the keyboard."""

from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

import pygame

from eigenloom.client.window.controller import Controller
from eigenloom.client.window.input import keyboard
from eigenloom.client.window.input.mouse import Mouse
from eigenloom.client.window.layout import Layout
from eigenloom.client.window.widgets import Widget, widget_at
from eigenloom.errors import EigenloomError


class Events:
    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self._mouse = Mouse(controller)
        self._modifiers = 0

    def handle(
        self, events: Sequence[pygame.event.Event], layout: Layout, widgets: list[Widget]
    ) -> None:
        """Act on events that came while `widgets` were on the screen."""
        for event, following in zip_longest(events, events[1:]):
            # A mouse reports many times a frame, and only where it has got to is drawn.
            if following and event.type == following.type == pygame.MOUSEMOTION:
                continue
            try:
                self._handle(event, layout, widgets)
            except EigenloomError as error:
                self._controller.complain(str(error))
        if dropped := [Path(event.file) for event in events if event.type == pygame.DROPFILE]:
            self._controller.load(dropped)

    def _handle(self, event: pygame.event.Event, layout: Layout, widgets: list[Widget]) -> None:
        controller, mouse, interaction = self._controller, self._mouse, self._controller.interaction
        if event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
            interaction.point = event.pos
        elif event.type in (pygame.KEYDOWN, pygame.KEYUP):
            # pygame.key.get_mods() is ahead of events that waited in the queue.
            self._modifiers = event.mod
        elif event.type == pygame.WINDOWLEAVE and not interaction.pressed:
            interaction.point, interaction.hover = (-1, -1), None
        over = widget_at(widgets, point := interaction.point)
        shift = bool(self._modifiers & pygame.KMOD_SHIFT)
        match event.type:
            case pygame.QUIT:
                controller.running = False
            case pygame.WINDOWFOCUSLOST:  # the button may come up in another window
                mouse.release(None, shift=False)
            case pygame.MOUSEMOTION:
                mouse.move(point, over, shift=shift)
            case pygame.MOUSEBUTTONDOWN if event.button == pygame.BUTTON_LEFT:
                mouse.press(point, over, layout, shift=shift)
            case pygame.MOUSEBUTTONDOWN if event.button == pygame.BUTTON_RIGHT:
                mouse.right_click(point, over, layout)
            case pygame.MOUSEBUTTONUP if event.button == pygame.BUTTON_LEFT:
                mouse.release(over, shift=shift)
            case pygame.MOUSEWHEEL if not interaction.pressed:
                # macOS turns the wheel sideways while Shift is held.
                mouse.wheel(over, layout, event.y or -event.x, shift=shift)
            case pygame.KEYDOWN:
                keyboard.press_key(controller, layout, widgets, event.key, event.mod)
            # X11 sends the 1 of Ctrl+1 as text too.
            case pygame.TEXTINPUT if not keyboard.is_command(self._modifiers):
                keyboard.type_text(controller, event.text)
            case pygame.TEXTEDITING:
                keyboard.compose(controller, event.text)
