from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eigenloom.client.window.remote.meter import Meter
from eigenloom.client.window.scene import readings
from eigenloom.client.window.state.choices import Mode
from eigenloom.client.window.state.faces import Face, chosen
from eigenloom.client.window.state.interaction import Control, Editor
from eigenloom.client.window.state.sliders import Span
from eigenloom.client.window.state.work import State
from eigenloom.errors import InvalidInputError


def new_state(rank=200):
    """Every slider has an average of 1 and an SD of 2. Canvas n holds n on every slider."""
    ones = np.ones(rank)
    model = SimpleNamespace(
        rank=rank,
        average=ones,
        deviations=2 * ones,
        eigenvalues=ones,
        slider_scale=100.0,
        faces=[],
        groups={},
    )
    return State(model, [chosen(f"Face {n}", "", n * ones) for n in range(5)])


def first_weights(state):
    return [face.weights[0] for face in state.desk.faces]


def test_a_slider_spans_three_sd_and_stays_wide_once_it_has_widened():
    state = new_state()
    slider = state.slider(0)
    assert state.face.span(slider) == Span(-5, 7)
    state.slide(slider, 40)
    state.slide(slider, 10)
    assert state.face.span(slider) == Span(-5, 40)
    state.change(Face.reset)
    assert state.face.span(slider) == Span(-5, 7)


def test_a_slider_changes_one_weight_and_hidden_ones_keep_their_values():
    state = new_state()
    state.slide(state.slider(3), 5)
    state.turn_to(9)
    assert state.page_sliders == list(range(160, 200))
    state.slide(state.slider(199), -2)
    assert {n: w for n, w in enumerate(state.face.weights) if w} == {3: 5, 199: -2}


def test_a_small_weight_after_a_huge_one_is_exact():
    state = new_state()
    state.slide(state.slider(0), 1e29)
    state.slide(state.slider(0), 0.125)
    assert state.face.weights[0] == 0.125


def test_a_slider_moves_every_checked_canvas_by_the_same_amount():
    state = new_state()
    state.toggle(3)
    state.slide(state.slider(0), 2)
    assert first_weights(state) == [2, 1, 2, 5, 4]


def test_the_last_checked_canvas_stays_checked():
    state = new_state()
    state.toggle(0)
    assert state.targets == [0]
    state.toggle(2)
    state.toggle(0)
    assert (state.targets, state.desk.active) == ([2], 2)


def test_with_live_off_the_sliders_wait_and_can_go_to_any_canvas():
    state = new_state()
    state.set_live(False)
    state.slide(state.slider(0), 6)
    state.select(4)
    assert first_weights(state) == [0, 1, 2, 3, 4]
    state.display()
    assert first_weights(state) == [0, 1, 2, 3, 6]


def test_monochrome_shows_the_active_canvas_and_changes_no_hidden_one():
    state = new_state()
    state.select(4)
    state.toggle(0)
    state.mode = Mode.MONOCHROME
    state.slide(state.slider(0), 6)
    assert list(state.visible) == [3, 4]
    assert first_weights(state) == [0, 1, 2, 3, 6]


def test_a_drag_is_undone_in_one_step():
    state = new_state()
    for value in (1, 2, 3):
        state.slide(state.slider(0), value, run="drag")
    state.undo()
    assert first_weights(state)[0] == 0
    assert not state.can_undo


@given(st.lists(st.tuples(st.integers(0, 4), st.floats(5, 9)), unique_by=lambda move: move[1]))
def test_undo_and_redo_walk_through_every_step(moves):
    state = new_state(rank=2)
    seen = [first_weights(state)]
    for canvas, value in moves:
        state.select(canvas)
        state.slide(state.slider(0), value)
        seen.append(first_weights(state))
    for expected in reversed(seen[:-1]):
        state.undo()
        assert first_weights(state) == expected
    for expected in seen[1:]:
        state.redo()
        assert first_weights(state) == expected


@pytest.mark.parametrize(
    ("text", "in_sd", "value"),
    [("50", False, 0.5), (" −50 ", False, -0.5), ("2 SD", False, 5), ("-1", True, -1)],
)
def test_a_typed_value_is_in_the_units_shown_unless_it_says_sd(text, in_sd, value):
    assert new_state().slider(0).parse(text, in_sd=in_sd) == value


@pytest.mark.parametrize("text", ["nan", "inf", "1e99", "1,5", "two", "sd"])
def test_a_typed_value_that_is_no_weight_is_refused(text):
    with pytest.raises(InvalidInputError, match=text):
        new_state().slider(0).parse(text, in_sd=False)


def test_typing_replaces_the_selection_and_then_goes_in_at_the_caret():
    editor = (
        Editor(Control("face"), "12", 2, selected=True).typed("3").typed("5").moved(-1).typed("4")
    )
    assert editor.text == "345"
    assert editor.erased(forward=False).text == "35"
    assert editor.erased(forward=True).text == "34"


def test_the_meter_gives_bytes_a_second_each_way():
    meter = Meter(SimpleNamespace(bytes_sent=100, bytes_received=1000), now_s=10)
    meter.read(SimpleNamespace(bytes_sent=300, bytes_received=26_000), now_s=12)
    assert readings.rate_text(meter.sent_per_s) == "100 B/s"
    assert readings.rate_text(meter.received_per_s) == "12.5 kB/s"
