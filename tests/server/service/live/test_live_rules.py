"""The timing rules of the live path, on a simulated clock."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eigenloom.wire.weights import Line
from tests.pictures import assert_same_picture, psnr
from tests.simulation import Simulation

NARROW = 256_000 / 8


def slider(model, weights, index):
    start, end = weights.copy(), weights.copy()
    start[index], end[index] = model.average[index] + np.array([-3, 3]) * model.deviations[index]
    return Line(start, end)


def opened(model, *link):
    simulation = Simulation(model, *link)
    canvas = simulation.open(model.average)
    simulation.until(lambda: canvas.exact)
    return simulation, canvas


def quality(model, canvas):
    return psnr(canvas.view.look()[0], model.space.render(canvas.weights[None])[0][0])


actions = st.tuples(
    st.sampled_from(["show", "stretch", "slider", "morph", "move", "move", "rest", "reconnect"]),
    st.integers(0, 1),
    st.floats(-2, 3),
    st.sampled_from([0, 0, 0.004, 0.05, 0.2]),
)


links = st.sampled_from([(0, 1e9), (0.1, 1e7), (0.03, 12_000)])


@pytest.mark.parametrize("warps", [False, True])
@given(st.lists(actions, max_size=25), links)
def test_any_sequence_ends_in_the_exact_pictures(models, shape_model, warps, steps, link):
    model = shape_model if warps else models["colour"]
    simulation = Simulation(model, *link)
    canvases = [simulation.open(model.average) for _ in range(2)]
    lines = [slider(model, model.average, 0)] * 2
    for turn, (action, which, value, pause) in enumerate(steps):
        canvas, face = canvases[which], model.profiles[turn % 3]
        if action in ("show", "stretch"):
            tone = "natural" if action == "show" else "stretch"
            canvas.show(face * np.float32(value), tone, simulation.now)
        elif action in ("slider", "morph"):
            along = slider(model, canvas.weights, turn % 6)
            lines[which] = along if action == "slider" else Line(face, model.profiles[-1])
            canvas.begin(lines[which])
        elif action == "move":
            canvas.move(lines[which], value, simulation.now)
        elif action == "rest":
            canvas.rest()
        else:
            simulation.reconnect()
        simulation.run(pause)
    simulation.until(lambda: all(canvas.exact for canvas in canvases))
    for canvas in canvases:
        expected = model.space.render(canvas.weights[None], stretch=canvas.tone == "stretch")[0]
        assert_same_picture(canvas.view.look()[0], expected[0])
    simulation.until(lambda: not any(canvas.expects_keys for canvas in canvases))
    simulation.run(1)
    replies = simulation.replies
    simulation.run(0.5)
    assert simulation.replies == replies


@pytest.mark.parametrize("name", ["orl", "paper", "colour"])
def test_a_drag_needs_one_reply_and_its_end_another(models, name):
    model = models[name]
    simulation, canvas = opened(model, 0.1)
    replies, line = simulation.replies, slider(model, canvas.weights, 4)
    canvas.begin(line)
    canvas.move(line, 0.9, simulation.now)
    assert simulation.until(lambda: quality(model, canvas) > 40) < 0.11
    for position in np.linspace(0.85, 0, 30):
        canvas.move(line, position, simulation.now)
        assert quality(model, canvas) > 40
        simulation.run(1 / 60)
    canvas.rest()
    assert simulation.until(lambda: canvas.exact) < 0.11
    assert simulation.replies == replies + 2


@pytest.mark.parametrize("first_move", [0.55, 0.02])
def test_a_drag_that_moves_before_its_request_goes_starts_from_the_exact_picture(
    models, first_move
):
    model, sizes = models["colour"], []
    for is_hasty in (False, True):
        simulation, canvas = opened(model, 0.1)
        before, line = canvas.view.look()[0], slider(model, canvas.weights, 0)
        canvas.begin(line)
        simulation.run(0 if is_hasty else 0.01)
        canvas.move(line, first_move, simulation.now)
        simulation.run(0.11)
        sizes.append(simulation.down_bytes)
        assert quality(model, canvas) > 40
        canvas.move(line, 0.5, simulation.now)
        assert_same_picture(canvas.view.look()[0], before)
    assert sizes[1] <= sizes[0] + 8


def test_a_blend_from_a_clipped_picture_is_right_where_it_was_clipped(models):
    model = models["orl"]
    simulation, canvas = opened(model)
    line = Line(model.profiles[0] * 8, model.profiles[0])
    canvas.show(line.start, "natural", simulation.now)
    simulation.until(lambda: canvas.exact)
    assert canvas.view.look()[1] > 0.3
    canvas.begin(line)
    canvas.move(line, 1, simulation.now)
    simulation.run(0.02)
    assert not canvas.exact
    assert quality(model, canvas) > 40


def test_a_drag_far_past_the_ends_stays_accurate(models):
    model = models["orl"]
    simulation, canvas = opened(model)
    line = Line(model.average, model.average + model.deviations / 10)
    for position in np.linspace(0, 30, 90):
        canvas.move(line, position, simulation.now)
        simulation.run(1 / 60)
        assert quality(model, canvas) > 38


def test_drags_that_never_rest_do_not_drift(models):
    model = models["orl"]
    simulation, canvas = opened(model)
    for index in range(40):
        line = slider(model, canvas.weights, index)
        canvas.begin(line)
        canvas.move(line, index % 2, simulation.now)
        simulation.run(0.02)
        assert not canvas.exact
        assert quality(model, canvas) > 38


def test_an_exact_frame_on_a_narrow_link_hardly_delays_the_next_drag(models):
    model = models["orl"]

    def wait_for_drag(after_exact):
        simulation, canvas = opened(model, 0.1, NARROW)
        canvas.show(model.profiles[0], "natural", simulation.now)
        simulation.until(lambda: canvas.view.version == 1)
        simulation.run(0.2)
        assert not canvas.exact
        if after_exact:
            simulation.until(lambda: canvas.exact)
        bytes_before, line = simulation.down_bytes, slider(model, canvas.weights, 0)
        canvas.begin(line)
        canvas.move(line, 1, simulation.now)
        waited = simulation.until(lambda: canvas.view.version == 2)
        return waited - (simulation.down_bytes - bytes_before) / NARROW

    assert wait_for_drag(False) - wait_for_drag(True) < 0.07


@pytest.mark.parametrize(("rate", "frames", "lag"), [(1e7, 115, 0.13), (NARROW, 15, 0.5)])
def test_unrelated_weights_fill_a_distant_link_without_a_backlog(models, rate, frames, lag):
    model = models["orl"]
    simulation, canvas = opened(model, 0.1, rate)
    replies = simulation.replies
    for face in range(120):
        canvas.show(model.profiles[face], "natural", simulation.now)
        simulation.run(1 / 60)
    assert simulation.until(lambda: canvas.view.version == 120) < lag
    assert simulation.replies - replies >= frames


def test_a_drag_that_warps_is_drawn_from_key_frames(shape_model):
    model = shape_model
    simulation, canvas = opened(model, 0.1)
    line = slider(model, canvas.weights, 0)
    canvas.begin(line)
    simulation.run(0.5)
    assert canvas.exact
    replies = simulation.replies
    for position in np.linspace(0, 1, 60):
        canvas.move(line, position, simulation.now)
        assert quality(model, canvas) > 29
        simulation.run(1 / 60)
    assert simulation.replies == replies

    canvas.move(line, 1.5, simulation.now)  # past the keys, it goes frame by frame
    assert simulation.until(lambda: quality(model, canvas) > 29) < 0.11


def test_a_texture_slope_follows_the_face_that_it_is_on(shape_model):
    model = shape_model
    simulation, canvas = opened(model)
    for face in model.profiles[:2]:
        canvas.show(face, "natural", simulation.now)
        simulation.until(lambda: canvas.exact)
        line = slider(model, face, model.space.groups["texture"][0])
        for position in (0, 1):
            canvas.move(line, position, simulation.now)
            simulation.run(0.02)
            assert quality(model, canvas) > 38


def test_a_moving_canvas_does_not_starve_one_at_rest(models):
    model = models["orl"]
    simulation, moving = opened(model, 0.1, NARROW)
    resting = simulation.open(model.profiles[0])
    for face in range(120):
        moving.show(model.profiles[face], "natural", simulation.now)
        simulation.run(1 / 60)
    assert resting.exact
