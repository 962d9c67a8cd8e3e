"""Redrawing only the widgets that have changed."""

import pygame

from eigenloom.client.graphics import theme
from eigenloom.client.graphics.pen import Pen
from eigenloom.client.window.drawing.looks import draw
from eigenloom.client.window.drawing.surfaces import Surfaces
from eigenloom.client.window.widgets import Picture, Plate, Plot, Veil, Widget


class Compositor:
    """Keeps a pen's surface equal to a list of widgets, the later ones on top."""

    def __init__(self, pen: Pen, surfaces: Surfaces) -> None:
        self._pen, self._surfaces = pen, surfaces
        self._painted: set[Widget] = set()

    def paint(self, widgets: list[Widget]) -> list[pygame.Rect]:
        """Bring the surface up to date, and return the parts of it that changed."""
        # What is new and on top of all the rest, such as a card, is laid over what is there.
        first_laid = len(widgets)
        while first_laid and widgets[first_laid - 1] not in self._painted:
            first_laid -= 1
        # So is a new veil, with all above it, or the whole screen would be drawn again under it.
        veils = (n for n, each in enumerate(widgets[:first_laid]) if isinstance(each, Veil))
        first_laid = next((n for n in veils if widgets[n] not in self._painted), first_laid)
        rest, laid = set(widgets[:first_laid]), range(first_laid, len(widgets))
        stale = _merged([pygame.Rect(widget.box) for widget in rest ^ self._painted])
        if not (stale or laid):
            return []
        self._painted = rest.union(widgets[first_laid:])

        boxes = [pygame.Rect(widget.box) for widget in widgets]
        strokes: list[tuple[Widget, pygame.Rect]] = []
        for area in stale:
            under = area.collidelistall(boxes[:first_laid])
            covers = (n for n in under if boxes[n].contains(area) and self._hides(widgets[n], area))
            lowest = max(covers, default=0)
            strokes += [(widgets[n], area.clip(boxes[n])) for n in under if n >= lowest]
        self._draw(strokes + [(widgets[n], boxes[n]) for n in laid])
        screen = self._pen.surface.get_rect()
        return [area.clip(screen) for area in _merged(stale + boxes[first_laid:])]

    def _draw(self, strokes: list[tuple[Widget, pygame.Rect]]) -> None:
        """Draw a part of each widget. What overlaps is drawn in order."""
        pictures = (widget for widget, _ in strokes if isinstance(widget, Picture))
        later: list[tuple[Widget, pygame.Rect]] = []
        held: list[pygame.Rect] = []
        with self._surfaces.making(pictures) as missing:
            for widget, part in strokes:
                if part.collidelist(held) >= 0 or (
                    isinstance(widget, Picture) and widget in missing
                ):
                    later.append((widget, part))
                    held.append(part)
                else:
                    self._stroke(widget, part)
        for widget, part in later:
            self._stroke(widget, part)
        self._pen.surface.set_clip(None)

    def _stroke(self, widget: Widget, part: pygame.Rect) -> None:
        pen = self._pen
        pen.surface.set_clip(part)
        if not isinstance(widget, Picture):
            draw(widget, pen)
        elif picture := self._surfaces.of(widget):
            pen.surface.blit(picture, widget.box[:2])
        else:
            pen.fill(widget.box, theme.CONTROL)

    def _hides(self, widget: Widget, area: pygame.Rect) -> bool:
        """Whether nothing shows through a widget, in an area within its box."""
        if not isinstance(widget, Plate) or widget.hollow:
            return isinstance(widget, Picture | Plot)
        corner = self._pen.px(widget.radius) if widget.radius else 0
        crossing = widget.box.inset(corner, 0), widget.box.inset(0, corner)
        return any(pygame.Rect(box).contains(area) for box in crossing)


def _merged(areas: list[pygame.Rect]) -> list[pygame.Rect]:
    """Join the areas that overlap or touch, so that what lies under them is drawn once."""
    merged: list[pygame.Rect] = []
    for area in areas:
        while (other := area.inflate(2, 2).collidelist(merged)) >= 0:
            area = area.union(merged.pop(other))
        merged.append(area)
    return merged
