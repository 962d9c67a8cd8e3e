"""What the fields hold and offer."""

from eigenloom.client.window.state.interaction import Control
from eigenloom.client.window.state.work import State


def field_text(state: State, control: Control) -> str:
    """Return what a field holds while it is not being typed in."""
    face = state.face
    if control.name == "value":
        slider = state.slider(control.item)
        value = slider.value((state.morphed if control.item < 0 else face).weights)
        return f"{slider.reading(value, in_sd=state.in_sd):.5g}"
    if control.name in state.choices.plane:
        return _side(state, state.choices.plane[control.name])
    held = {
        "model": state.model.name,
        "face": face.number,
        "eigenvector": face.eigenvector,
        "subset": face.subset,
        "colour": state.choices.colour,
    }
    return str(held.get(control.name) or "")


def sides(state: State) -> dict[str, int]:
    """Return the sliders that can run along a side of the map, by name. The axes come first."""
    rank = state.model.rank
    indices = (*range(rank, rank + len(state.axis_labels)), *range(rank))
    return {_side(state, index): index for index in indices}


def _side(state: State, index: int) -> str:
    rank = state.model.rank
    return f"Eigenvector {index + 1}" if index < rank else state.axis_labels[index - rank]
