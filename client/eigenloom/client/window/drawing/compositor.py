"""Redrawing only the widgets that have changed."""

import pygame

from eigenloom.client.graphics import theme
from eigenloom.client.graphics.pen import Pen
from eigenloom.client.window.drawing.looks import draw
from eigenloom.client.window.drawing.pictures import in_threads, picture_surface
from eigenloom.client.window.widgets import (
    Picture,
    Plate,
    Widget,
)


class Compositor:
    """Keeps a surface equal to a list of widgets, the later ones on top."""

    def __init__(self, pen: Pen) -> None:
        self.pen = pen
        self._painted: set[Widget] = set()
        self._pictures: dict[Picture, pygame.Surface] = {}

    def paint(self, widgets: list[Widget]) -> list[pygame.Rect]:
        """Bring the surface up to date, and return the parts of it that changed."""
        surface, now = self.pen.surface, set(widgets)
        changed = _merged([pygame.Rect(widget.box) for widget in now ^ self._painted])
        if not changed:
            return []
        self._painted = now
        self._make_pictures([widget for widget in widgets if isinstance(widget, Picture)])
        boxes = [pygame.Rect(widget.box) for widget in widgets]
        for area in changed:
            under = area.collidelistall(boxes)
            # Nothing under a picture shows through it.
            covers = (n for n in under if _opaque(widgets[n]) and boxes[n].contains(area))
            for n in under[under.index(max(covers, default=under[0])) :] if under else ():
                surface.set_clip(area.clip(boxes[n]))
                if isinstance(widget := widgets[n], Picture):
                    surface.blit(self._pictures[widget], boxes[n])
                else:
                    draw(widget, self.pen)
        surface.set_clip(None)
        return [area.clip(surface.get_rect()) for area in changed]

    def _make_pictures(self, pictures: list[Picture]) -> None:
        new = [picture for picture in pictures if picture not in self._pictures]
        self._pictures.update(zip(new, in_threads(_picture, new), strict=True))
        self._pictures = {picture: self._pictures[picture] for picture in pictures}


def _picture(widget: Picture) -> pygame.Surface:
    size = widget.box.width, widget.box.height
    if widget.pixels is not None:
        return picture_surface(widget.pixels, size, widget.mode, widget.pan)
    blank = pygame.Surface(size, depth=32)
    blank.fill(theme.CONTROL)
    return blank


def _opaque(widget: Widget) -> bool:
    return isinstance(widget, Picture) or (isinstance(widget, Plate) and not widget.radius)


def _merged(areas: list[pygame.Rect]) -> list[pygame.Rect]:
    """Join the areas that overlap or touch, so that what lies under them is drawn once."""
    merged: list[pygame.Rect] = []
    for area in areas:
        while (other := area.inflate(2, 2).collidelist(merged)) >= 0:
            area = area.union(merged.pop(other))
        merged.append(area)
    return merged
