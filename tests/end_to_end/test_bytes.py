"""What a gesture costs on the socket. Unlike times, these figures repeat."""

import threading

import numpy as np
import pytest

from eigenloom.client import connect
from scripts.bench.cases import gestures
from scripts.bench.relay import Relay
from tests.pictures import assert_same_picture, psnr, true_picture


@pytest.fixture(scope="module")
def relay(address):
    with Relay(address) as relay:
        yield relay


@pytest.fixture
def opened(relay, monkeypatch):
    """Open a canvas through the relay. It rests only when told to, however slow the machine."""
    monkeypatch.setattr("eigenloom.client.live.canvas_state.REST_SECONDS", 1e6)
    with connect(relay.address) as server:

        def opened(name):
            model, changed = server.model(name), threading.Semaphore(0)
            canvas = model.canvas(on_change=changed.release)
            assert changed.acquire(timeout=30)
            assert canvas.exact
            relay.take()
            return model, canvas, changed

        yield opened


@pytest.mark.parametrize("name", ["orl", "paper"])
def test_a_gesture_on_a_slider_costs_a_few_kilobytes(opened, relay, models, name):
    model, canvas, changed = opened(name)
    counts, qualities = [], []
    for gesture in gestures(model, model.average):
        expected = true_picture(models[name], gesture.weights)
        sweep = canvas.sweep(gesture.start, gesture.end)
        assert changed.acquire(timeout=30)
        for position, picture in zip(gesture.positions, expected, strict=True):
            sweep.to(position)
            qualities.append(psnr(canvas.image, picture))
        dragging = relay.take()
        assert_same_picture(canvas.settle(), expected[-1])
        while changed.acquire(timeout=0.05):
            pass
        counts.append((*dragging, *relay.take()))
    up, down, up_at_rest, down_at_rest = np.mean(counts, axis=0)
    # A quarter of what x264 takes for such a drag, and half of that with a PNG at rest.
    assert up + down < 2500
    assert up + down + up_at_rest + down_at_rest < 7000
    assert up + up_at_rest < 300
    assert np.mean(qualities) > 45
    assert min(qualities) > 38


def test_a_gesture_between_two_other_faces_sends_under_a_kilobyte(opened, relay):
    model, canvas, _ = opened("paper")
    start, end = model.profiles([1, 99])
    relay.take()
    canvas.sweep(start, end).to(0.7)
    canvas.settle()
    assert 800 < relay.take()[0] < 1000
