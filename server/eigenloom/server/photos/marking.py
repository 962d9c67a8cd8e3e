"""The landmarks of every photograph of a shape model, which must share one template."""

from collections import Counter
from collections.abc import Mapping, Sequence

from eigenloom.errors import InvalidInputError
from eigenloom.server.photos.alignment.landmarks import Landmarks, read_landmarks
from eigenloom.server.photos.alignment.template import Template, check_points, find_landmarks
from eigenloom.server.photos.attempts import Attempts
from eigenloom.server.photos.files.decoding import UnusableError
from eigenloom.server.photos.files.listing import Photograph
from eigenloom.server.photos.notes import listed


def mark_photographs(
    photographs: Sequence[Photograph], size: tuple[int, int], crop: float, attempts: Attempts
) -> tuple[dict[Photograph, Landmarks], Template | None]:
    """Return each usable photograph's landmarks, and their template if there are any.

    They come from files, unless most photographs have none: then all are found.
    """
    files = sum(each.landmarks is not None for each in photographs)
    is_found = 2 * files < len(photographs)

    def landmarks_of(photograph: Photograph) -> Landmarks:
        if is_found:
            return find_landmarks(photograph.file.read())
        if photograph.landmarks is None:
            raise UnusableError(
                f"has no .tem or .pts file, unlike {files} of the {len(photographs)} photographs: "
                "give it one, or pass --find-landmarks"
            )
        landmarks = read_landmarks(photograph.landmarks.read())
        check_points(landmarks)
        return landmarks

    marked = dict(attempts.map("Landmarks", landmarks_of, photographs))
    if not marked:
        return marked, None
    _check_one_template(marked)
    read_first = next(iter(marked)).file.read
    return marked, Template.of(list(marked.values()), read_first, size, crop, is_found=is_found)


def _check_one_template(marked: Mapping[Photograph, Landmarks]) -> None:
    ((usual, count),) = Counter(len(each.points) for each in marked.values()).most_common(1)
    odd = [
        f"{photograph.landmarks.path} has {len(landmarks.points)} points"
        for photograph, landmarks in marked.items()
        if photograph.landmarks and len(landmarks.points) != usual
    ]
    if odd:
        others = f"{count} landmark files have" if count > 1 else "landmark file has"
        raise InvalidInputError(
            f"{listed(odd)}, but the other {others} {usual}. "
            "Use one template for all, or pass --find-landmarks."
        )
