"""Drawing what a participant sees."""

from collections.abc import Sequence

import numpy as np
import pygame

from eigenloom.arrays import Pixels
from eigenloom.client.experiments.studies.screen.layout import Layout
from eigenloom.client.experiments.studies.screen.responses import hint, key_names
from eigenloom.client.experiments.studies.study import Study
from eigenloom.client.graphics.box import Box
from eigenloom.client.graphics.pen import Pen
from eigenloom.client.graphics.theme import Colour, Type

_QUESTION, _PROSE, _BUTTON, _NOTE = Type(22, bold=True), Type(20), Type(18, bold=True), Type(14)


def background_of(study: Study) -> pygame.Color:
    return pygame.Color(*np.broadcast_to(study.finish.background, 3).tolist())


def surface_of(picture: Pixels) -> pygame.Surface:
    rgb = np.broadcast_to(np.atleast_3d(picture), (*picture.shape[:2], 3))
    return pygame.surfarray.make_surface(rgb.swapaxes(0, 1))


class Pages:
    def __init__(self, surface: pygame.Surface, layout: Layout, study: Study) -> None:
        self._surface, self._layout = surface, layout
        self._pen = Pen(surface, layout.scale)
        self._background = background_of(study)
        light = sum(self._background[:3]) >= 3 * 118
        self._ink: Colour = (0, 0, 0) if light else (235, 235, 235)
        # All but the faces stays on the screen from trial to trial, so that only they flash up.
        self._draw_frame(study)
        self._frame = surface.copy()

    def blank(self) -> None:
        self._surface.blit(self._frame, (0, 0))

    def fixation(self) -> None:
        self.blank()
        (x, y), arm, half = self._layout.fixation, self._pen.px(11), self._pen.px(1)
        self._surface.fill(self._ink, (x - arm, y - half, 2 * arm, 2 * half))
        self._surface.fill(self._ink, (x - half, y - arm, 2 * half, 2 * arm))

    def faces(self, faces: Sequence[pygame.Surface]) -> None:
        self.blank()
        for face, box in zip(faces, self._layout.faces, strict=True):
            self._surface.blit(face, box[:2])

    def message(self, text: str, foot: str, face: pygame.Surface | None = None) -> None:
        """Show paragraphs, in type that is small enough for all of them, above any `face`."""
        pen, (width, height) = self._pen, self._surface.get_size()
        self._surface.fill(self._background)
        below = face.get_height() + pen.px(20) if face else 0
        room = height - 2 * self._layout.foot.height - below
        column = min(pen.px(780), width)
        for size in range(int(_PROSE.size), 7, -1):
            lines = [
                line
                for paragraph in text.strip().split("\n\n")
                for line in [*pen.wrapped(paragraph, Type(size), column), ""]
            ][:-1]
            if (leading := pen.px(size * 1.5)) * len(lines) <= room:
                break
        top = (height - leading * len(lines) - below) // 2
        for row, line in enumerate(lines):
            box = Box(0, top + row * leading, width, leading)
            pen.text(box, line, self._ink, Type(size), "centre")
        if face:
            y = top + leading * len(lines) + pen.px(20)
            self._surface.blit(face, ((width - face.get_width()) // 2, y))
        pen.text(self._layout.foot, foot, self._ink, _NOTE, "centre")

    def _draw_frame(self, study: Study) -> None:
        pen, layout, procedure = self._pen, self._layout, study.procedure
        self._surface.fill(self._background)
        self._line(layout.question, study.question or procedure.task, _QUESTION)
        self._line(layout.foot, hint(procedure), _NOTE)
        shade = self._background.lerp((255, 255, 255), 0.25)
        buttons = zip(procedure.buttons, layout.buttons, layout.captions, strict=True)
        for (name, caption), box, under in buttons:
            pen.plate(box, (shade.r, shade.g, shade.b), 8)
            self._line(box.inset(pen.px(6), 0), name, _BUTTON)
            self._line(under, caption, _NOTE)
        if not procedure.buttons:
            for name, box in zip(key_names(procedure), layout.labels, strict=False):
                self._line(box, name, _NOTE)

    def _line(self, box: Box, text: str, type: Type) -> None:
        """Centre text, shrinking it to fit: a participant must be able to read all of it."""
        while type.size > 6 and self._pen.width(text, type) > box.width:
            type = type._replace(size=type.size - 1)
        self._pen.text(box, text, self._ink, type, "centre")
