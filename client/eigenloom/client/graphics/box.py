"""A rectangle of pixels, and the ways to divide it."""

from collections.abc import Sequence
from typing import NamedTuple


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    @property
    def centre(self) -> tuple[int, int]:
        return self.x + self.width // 2, self.y + self.height // 2

    def holds(self, point: tuple[int, int]) -> bool:
        x, y, width, height = self
        return x <= point[0] < x + width and y <= point[1] < y + height

    def within(self, point: tuple[int, int]) -> tuple[int, int]:
        """Return a point of the window as one from this box's top left corner."""
        return point[0] - self.x, point[1] - self.y

    def inset(self, x: int, y: int) -> "Box":
        return Box(self.x + x, self.y + y, self.width - 2 * x, self.height - 2 * y)

    def centred(self, width: int, height: int) -> "Box":
        x, y = self.x + (self.width - width) // 2, self.y + (self.height - height) // 2
        return Box(x, y, width, height)

    def fitted(self, shape: Sequence[int]) -> "Box":
        """Return the largest box inside this one with the proportions of an (H, W) picture."""
        zoom = min(self.width / shape[1], self.height / shape[0])
        return self.centred(max(round(shape[1] * zoom), 1), max(round(shape[0] * zoom), 1))

    def columns(self, count: int, gap: int = 0) -> list["Box"]:
        """Split into boxes of one width."""
        width = (self.width - gap * (count - 1)) // count
        pitch = (self.width - width) / max(count - 1, 1)
        return [Box(self.x + round(n * pitch), self.y, width, self.height) for n in range(count)]

    def rows(self, count: int, gap: int = 0) -> list["Box"]:
        """Split into boxes of one height."""
        turned = Box(self.y, self.x, self.height, self.width).columns(count, gap)
        return [Box(box.y, box.x, box.height, box.width) for box in turned]

    def cut_left(self, width: int, gap: int = 0) -> tuple["Box", "Box"]:
        """Return a left part of some width, and the rest."""
        x, y, whole, height = self
        return Box(x, y, width, height), Box(x + width + gap, y, whole - width - gap, height)

    def cut_right(self, width: int, gap: int = 0) -> tuple["Box", "Box"]:
        """Return the rest, and a right part of some width."""
        return self.cut_left(self.width - width - gap, gap)

    def cut_top(self, height: int, gap: int = 0) -> tuple["Box", "Box"]:
        """Return a top part of some height, and the rest."""
        x, y, width, whole = self
        return Box(x, y, width, height), Box(x, y + height + gap, width, whole - height - gap)
