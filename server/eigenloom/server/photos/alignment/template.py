"""The landmarks of a shape model: getting each photograph's, and the template that they share."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from eigenloom.arrays import Floats, Pixels
from eigenloom.server.photos.alignment.eyes import check_on_face, find_eyes
from eigenloom.server.photos.alignment.landmarks import (
    FOUND_ON_FACE,
    FOUND_POINTS,
    MESH_LINES,
    Landmarks,
    Line,
    pupils_of,
)
from eigenloom.server.photos.alignment.procrustes import framing_onto, mean_shape, shape_distance
from eigenloom.server.photos.files.decoding import LandmarkFileError, Picture, UnusableError
from eigenloom.server.photos.framing import Framing

MOST_POINTS = 2000

_OVERHANG = 0.01  # of the photograph's side: how far outside it a file's point may lie
_MOST_DISTANCE = 0.4  # from the template; London's faces reach 0.14
_MOST_STRAY = 1.0  # of one point, in the template's root-mean-square radii; London's reach 0.58


@dataclass(frozen=True, eq=False)
class Template:
    """The mean landmarks in the face's frame, to which every photograph's are fitted."""

    landmarks: Landmarks
    is_found: bool  # by the face mesh; otherwise they came from files

    @classmethod
    def of(
        cls,
        shapes: Sequence[Landmarks],
        read_first: Callable[[], bytes],
        size: tuple[int, int],
        crop: float,
        *,
        is_found: bool,
    ) -> "Template":
        sound = _without_faulty(np.stack([each.points for each in shapes]))
        mean = Landmarks(mean_shape(sound), shapes[0].lines)
        eyes = pupils_of(mean)
        if eyes is None:
            eyes = _eyes_of_unknown(mean.points, shapes[0].points, read_first)
        points = Framing.on_eyes(eyes, size, crop).from_photograph(mean.points)
        return cls(Landmarks(points.round(3), mean.lines), is_found)

    def framing(self, points: Floats, size: tuple[int, int]) -> Framing:
        """Frame a photograph by its (k, 2) landmarks, or refuse those of another template."""
        own = self.landmarks.points
        if len(points) != len(own):
            raise UnusableError(
                f"has {len(points)} landmarks, but the model's template has {len(own)}: "
                "use that template, or leave the landmark file out"
            )
        own, points = _on_face(own), _on_face(points)
        if fault := _fault(points, own):
            raise LandmarkFileError(fault)
        return framing_onto(own, points, size)

    def to_json(self) -> dict[str, Any]:
        return {
            "points": self.landmarks.points.tolist(),
            "lines": [[list(line.points), line.closed] for line in self.landmarks.lines],
            "is_found": self.is_found,
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Template":
        lines = tuple(Line(tuple(points), closed) for points, closed in stored["lines"])
        return cls(Landmarks(np.array(stored["points"]), lines), stored["is_found"])


def find_landmarks(photograph: bytes | Pixels) -> Landmarks:
    """Return the one face's pupils, which WebMorph expects first, its mesh and its outline."""
    from eigenloom.server.photos.finding.outline import find_outline

    mesh, pupils, picture = find_eyes(photograph)
    outline = find_outline(picture, mesh.points, pupils)
    return Landmarks(np.concatenate([pupils, mesh.points, outline]), MESH_LINES)


def check_points(landmarks: Landmarks) -> None:
    """Refuse a file's landmarks if no shape can be made of them."""
    count = len(landmarks.points)
    if not 3 <= count <= MOST_POINTS:
        raise UnusableError(f"has {count} landmarks: a shape needs from 3 to {MOST_POINTS}")
    if np.ptp(landmarks.points, axis=0).min() < 2:
        raise UnusableError("has landmarks that all lie within 2 pixels: give them in pixels")
    # Annotation tools write 0 0 or -1 -1 for a point that was never placed.
    for index in np.flatnonzero((landmarks.points <= 0).all(axis=1))[:1]:
        raise LandmarkFileError(
            f"has a landmark file that gives no place for {_named(landmarks.points, index)}"
        )


def check_against(landmarks: Landmarks, picture: Picture, photograph: bytes | Pixels) -> None:
    """Refuse a file's landmarks if they lie outside the photograph, or off its face."""
    shares = landmarks.points / picture.size
    outside = np.flatnonzero((abs(shares - 0.5) > 0.5 + _OVERHANG).any(axis=1))
    if len(outside):
        x, y = landmarks.points[outside[0]]
        raise LandmarkFileError(
            f"is {picture.size[0]} x {picture.size[1]}, but its landmark file puts {len(outside)} "
            f"of {len(shares)} points outside it, the first at ({x:g}, {y:g})"
        )
    if (eyes := pupils_of(landmarks)) is not None:
        check_on_face(eyes, picture, photograph)


def _fault(points: Floats, usual: Floats) -> str:
    """Say what is wrong with (k, 2) points, beside the usual ones; or nothing."""
    radius = np.sqrt(usual.var(axis=0).sum())
    strays = np.linalg.norm(_fitted(points, usual) - usual, axis=1) / radius
    worst = int(strays.argmax())
    others = (np.delete(each, worst, axis=0) for each in (points, usual))
    if shape_distance(points, usual) > _MOST_DISTANCE and (
        strays[worst] <= _MOST_STRAY or shape_distance(*others) > _MOST_DISTANCE
    ):
        return (
            "has landmarks that do not lie as the other faces' do, as if mirrored or in "
            "another order"
        )
    if strays[worst] > _MOST_STRAY:
        return (
            f"has a landmark file that puts {_named(points, worst)} far from where the other "
            "faces have it"
        )
    return ""


def _without_faulty(shapes: Floats) -> Floats:
    """Return those of (n, k, 2) shapes that lie as most do, so that no other bends the template."""
    mean = _on_face(mean_shape(shapes))
    usual = np.median([_fitted(_on_face(shape), mean) for shape in shapes], axis=0)
    sound = [not _fault(_on_face(shape), usual) for shape in shapes]
    return shapes[sound] if any(sound) else shapes


def _fitted(points: Floats, onto: Floats) -> Floats:
    return framing_onto(onto, points, (0, 0)).from_photograph(points)


def _named(points: Floats, index: int) -> str:
    return f"point {index} (counted from 0; it is at {points[index, 0]:g}, {points[index, 1]:g})"


def _on_face(points: Floats) -> Floats:
    """Leave out the outline of found (k, 2) landmarks: a hairstyle must not move the face."""
    return points[:FOUND_ON_FACE] if len(points) == FOUND_POINTS else points


def _eyes_of_unknown(mean: Floats, points: Floats, read: Callable[[], bytes]) -> Floats:
    """Return the (2, 2) pupils in a (k, 2) mean shape, going by one photograph and its points."""
    with suppress(UnusableError):
        return framing_onto(mean, points, (0, 0)).from_photograph(find_eyes(read())[1])
    # An animal or a drawing: the points are given the room that a head would have.
    low, high = mean.min(axis=0), mean.max(axis=0)
    return np.asarray((low + high) / 2 + (high - low).max() * np.array([[-1, -0.6], [1, -0.6]]) / 6)
