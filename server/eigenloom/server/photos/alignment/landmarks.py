"""Landmark files: Psychomorph's and WebMorph's .tem, and the .pts of iBUG and menpo."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eigenloom.arrays import Floats
from eigenloom.server.photos.files.decoding import LandmarkFileError
from eigenloom.server.photos.framing import as_complex


@dataclass(frozen=True)
class Line:
    """A contour through landmarks, which are counted from 0."""

    points: tuple[int, ...]
    closed: bool


@dataclass(frozen=True, eq=False)
class Landmarks:
    points: Floats  # (n, 2): x and y in the photograph
    lines: tuple[Line, ...] = ()


@dataclass(frozen=True)
class _Template:
    """Which points outline each eye and the mouth, and which average to each pupil."""

    pupils: tuple[range, range]
    eyes: tuple[Sequence[int], Sequence[int]]
    mouth: Sequence[int]


# Found landmarks are two pupils, the 468 points of the mesh, and then the outline of the head.
FOUND_ON_FACE, FOUND_POINTS = 470, 500


def _mesh_line(*points: int) -> Line:
    return Line(tuple(2 + point for point in (*points, points[0])), closed=False)


MESH_LINES = (
    _mesh_line(33, 246, 161, 160, 159, 158, 157, 173, 133, 155, 154, 153, 145, 144, 163, 7),
    _mesh_line(263, 466, 388, 387, 386, 385, 384, 398, 362, 382, 381, 380, 374, 373, 390, 249),
    _mesh_line(61, 40, 37, 0, 267, 270, 291, 321, 314, 17, 84, 91),
    _mesh_line(78, 80, 82, 13, 312, 310, 308, 318, 317, 14, 87, 88),
    _mesh_line(70, 63, 105, 66, 107, 55, 65, 52, 53, 46),
    _mesh_line(300, 293, 334, 296, 336, 285, 295, 282, 283, 276),
    _mesh_line(168, 188, 198, 129, 98, 2, 327, 358, 420, 412),
    _mesh_line(10, 297, 284, 389, 454, 361, 397, 378, 152, 149, 172, 132, 234, 162, 54, 67),
    Line(tuple(range(FOUND_ON_FACE, FOUND_POINTS)), closed=False),
)
"""The eyes, lips, brows, nose, face and head, among found landmarks."""

_DLIB_EYES = (range(36, 42), range(42, 48))
_WEBMORPH = _Template((range(1), range(1, 2)), (range(2, 10), range(10, 18)), range(87, 109))
_TEMPLATES = {
    68: _Template(_DLIB_EYES, _DLIB_EYES, range(48, 68)),
    179: _WEBMORPH,
    189: _WEBMORPH,
    FOUND_POINTS: _Template(
        _WEBMORPH.pupils, (MESH_LINES[0].points, MESH_LINES[1].points), MESH_LINES[2].points
    ),
}


def read_landmarks(content: bytes) -> Landmarks:
    """Read a .tem or a .pts file, whichever `content` is."""
    # All that counts is ASCII, so byte-order marks and UTF-16's padding can simply go.
    text = content.decode("ascii", "ignore").replace("\0", "").replace(",", ".")
    stripped = map(str.strip, text.splitlines())
    lines = [line for line in stripped if line and not line.startswith(("#", "//"))]
    try:
        if "{" in lines:
            count = int(" ".join(lines[: lines.index("{")]).rpartition(":")[2])
            # These files count pixels from 1, at their middles.
            return Landmarks(_points(lines[lines.index("{") + 1 :], count) - 0.5)
        count = int(lines[0])
        rest = " ".join(lines[count + 1 :]).split()
        return Landmarks(_points(lines[1:], count), _contours(rest, count))
    except (ValueError, IndexError):
        raise LandmarkFileError(
            "has a landmark file that is cut short or is not .tem or .pts"
        ) from None


def tem_text(landmarks: Landmarks) -> str:
    """Return the content of a .tem file, as WebMorph and Psychomorph read it."""
    rows = [str(len(landmarks.points)), *(f"{x:.3f}\t{y:.3f}" for x, y in landmarks.points)]
    rows.append(str(len(landmarks.lines)))
    for line in landmarks.lines:
        rows += [str(int(line.closed)), str(len(line.points)), " ".join(map(str, line.points))]
    return "\n".join(rows) + "\n"


def _points(lines: list[str], count: int) -> Floats:
    if not 0 < count <= len(lines):
        raise ValueError
    points = np.loadtxt(lines[:count], comments=None, usecols=(0, 1), ndmin=2)
    if not np.isfinite(points).all():
        raise ValueError
    return points


def _contours(words: list[str], point_count: int) -> tuple[Line, ...]:
    """Read a count of lines, then for each whether it is closed, its length and its points."""
    contours = []
    at = 1
    for _ in range(int(words[0]) if words else 0):
        closed, length = int(words[at]), int(words[at + 1])
        points = tuple(map(int, words[at + 2 : at + 2 + length]))
        if (
            len(points) != length
            or not 0 <= min(points, default=0) <= max(points, default=0) < point_count
        ):
            raise ValueError
        contours.append(Line(points, bool(closed)))
        at += 2 + length
    return tuple(contours)


def pupils_of(landmarks: Landmarks) -> Floats | None:
    """Return the (2, 2) pupils, first the left one of the upright face as it is seen.

    The number of points only suggests a template. Unless they also lie as that template's
    eyes and mouth do, the answer is None.
    """
    points = landmarks.points
    template = _TEMPLATES.get(len(points))
    if template is None:
        return None
    pupils = np.stack([points[part].mean(axis=0) for part in template.pupils])
    first, second = as_complex(pupils)
    if first == second:
        return None
    # From here on the pupils are at 0 and 1.
    face = (as_complex(points) - first) / (second - first)
    mouth = face[list(template.mouth)].mean()
    for pupil, outline in enumerate(template.eyes):
        ring = face[list(outline)] - pupil
        if abs(ring.mean()) > 0.1 or abs(ring).max() > 0.4:
            return None
    if not (0 < mouth.real < 1 and 0.6 < abs(mouth.imag) < 1.8):
        return None
    return pupils if mouth.imag > 0 else pupils[::-1]
