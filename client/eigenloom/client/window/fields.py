"""What the fields hold and offer. No screen, socket or clock."""

from eigenloom.client.window.interaction import Key
from eigenloom.client.window.state import State


def field_text(state: State, key: Key) -> str:
    """Return what a field holds while it is not being typed in."""
    face = state.face
    if key.name == "value":
        slider = state.slider(key.item)
        value = slider.value((state.morphed if key.item < 0 else face).weights)
        return f"{slider.reading(value, in_sd=state.in_sd):.5g}"
    if key.name in state.choices.plane:
        return _side(state, state.choices.plane[key.name])
    held = {
        "model": state.model.name,
        "face": face.number,
        "eigenvector": face.eigenvector,
        "subset": face.subset,
        "colour": state.choices.colour,
    }
    return str(held.get(key.name) or "")


def sides(state: State) -> dict[str, int]:
    """Return the sliders that can run along a side of the map, by name. The axes come first."""
    rank = state.model.rank
    indices = (*range(rank, rank + len(state.axis_labels)), *range(rank))
    return {_side(state, index): index for index in indices}


def _side(state: State, index: int) -> str:
    rank = state.model.rank
    return f"Eigenvector {index + 1}" if index < rank else state.axis_labels[index - rank]
