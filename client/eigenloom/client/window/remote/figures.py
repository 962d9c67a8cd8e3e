"""The paper's figures."""

from itertools import chain, zip_longest

import numpy as np

from eigenloom.client import Model
from eigenloom.client.window.state.faces import (
    CANVASES,
    Face,
    average_face,
    chosen,
    eigenvector_face,
    numbered_face,
)
from eigenloom.client.window.state.groups import groups_of

FIGURES = {
    3: "five learned faces",
    4: "the first five eigenvectors",
    5: "two eigenvectors, and their sums",
}
FIGURE_LIST = {f"Figure {number}: {shows}": number for number, shows in FIGURES.items()}


def leading_canvas(figure: int) -> int:
    """Return the canvas whose sliders say most. In Figure 5 it is the first combined face."""
    return 2 if figure == 5 else 0


def figure_faces(model: Model, figure: int) -> tuple[Face, ...]:
    """Return the five faces of the paper's Figure 3, 4 or 5. Figure 3 asks the server.

    The average face fills the canvases that are left over. Figure 4 shows the first
    eigenvectors of each group.
    """
    if figure == 3:
        learned = np.flatnonzero(model.learned) + 1
        # Neighbours in number order often show one person.
        numbers = [int(part[0]) for part in np.array_split(learned, CANVASES) if len(part)]
        profiles = model.profiles(numbers)
        faces = [numbered_face(model, *pair) for pair in zip(numbers, profiles, strict=True)]
    elif figure == 4:
        turns = zip_longest(*(group.indices[:CANVASES] for group in groups_of(model)))
        indices = [index for index in chain(*turns) if index is not None][:CANVASES]
        faces = [eigenvector_face(model, index + 1) for index in sorted(indices)]
    else:
        faces = [eigenvector_face(model, number) for number in (1, 2)[: model.rank]]
    if figure == 5 and model.rank > 1:
        for sd, text in ((2, "+2"), (-2, "−2")):
            weights = np.zeros(model.rank)
            weights[:2] = model.average[:2]
            weights[1] += sd * model.deviations[1]
            faces.append(chosen("Eigenvectors 1 and 2", f"1 at average, 2 at {text} SD", weights))
    return (*faces, *[average_face(model)] * (CANVASES - len(faces)))
