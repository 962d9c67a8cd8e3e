"""Labels on the wire: a number or a category for each face, or None where it is not known."""

import math
from collections.abc import Sequence

from eigenloom.v1 import faces_pb2 as pb


def pack_label(name: str, values: Sequence[float | str | None]) -> pb.Label:
    if any(isinstance(value, str) for value in values):
        return pb.Label(name=name, categories=["" if v is None else str(v) for v in values])
    return pb.Label(name=name, numbers=[math.nan if v is None else float(v) for v in values])


def unpack_label(label: pb.Label) -> list[float | str | None]:
    if label.categories:
        return [category or None for category in label.categories]
    return [None if math.isnan(number) else number for number in label.numbers]
