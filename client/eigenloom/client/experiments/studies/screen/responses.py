"""Which key or click gives which answer."""

from collections.abc import Sequence

import pygame

from eigenloom.client.experiments.studies.procedures.ratings import Ratings
from eigenloom.client.experiments.studies.trials import Procedure
from eigenloom.client.graphics.box import Box

# By their place on the keyboard, so that the digits need no Shift in any language's layout.
_DIGITS = {
    getattr(pygame, f"KSCAN_{pad}{digit}"): digit for pad in ("", "KP_") for digit in range(1, 10)
}
_SIDES = {pygame.K_LEFT: 1, pygame.K_f: 1, pygame.K_RIGHT: 2, pygame.K_j: 2}


def key_names(procedure: Procedure) -> list[str]:
    if _has_sides(procedure):
        return ["F", "J"]
    return [str(n + 1) for n in range(procedure.choices)] if _has_digits(procedure) else []


def hint(procedure: Procedure) -> str:
    if _has_sides(procedure):
        text = "Press F or ← for the left, J or → for the right, or click."
    elif _has_digits(procedure):
        text = f"Press 1 to {procedure.choices}, or click."
    else:
        text = "Click a face."
    return text + " If it is the very face, hold Shift too, to finish." * procedure.can_end_early


def choice_of(
    event: pygame.event.Event, procedure: Procedure, targets: Sequence[Box]
) -> int | None:
    """Return the answer, from 1, that an event gives. `targets` are where each can be clicked."""
    if event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
        return next((n for n, box in enumerate(targets, 1) if box.holds(event.pos)), None)
    if event.type != pygame.KEYDOWN:
        return None
    if _has_sides(procedure):
        return _SIDES.get(event.key)
    digit = _DIGITS.get(event.scancode, 0)
    return digit if _has_digits(procedure) and 1 <= digit <= procedure.choices else None


def _has_sides(procedure: Procedure) -> bool:
    return procedure.choices == 2 and not isinstance(procedure, Ratings)


def _has_digits(procedure: Procedure) -> bool:
    return procedure.choices <= 9
