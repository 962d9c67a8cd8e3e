"""The screen's rules, on displays and clocks that are made up here."""

import math
from contextlib import closing
from itertools import combinations

import numpy as np
import pygame
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eigenloom.client import InvalidInputError
from eigenloom.client.experiments.studies.screen import display, panel
from eigenloom.client.experiments.studies.screen.layout import lay_out
from eigenloom.client.experiments.studies.screen.refresh import measure_refresh


class Monitor:
    """A flip takes `cost_ms`, and then waits for the next refresh if there is a `period_ms`."""

    def __init__(self, period_ms=None, cost_ms=0.3, late=0.0):
        self.period_s, self.cost_s, self.now_s = period_ms and period_ms / 1e3, cost_ms / 1e3, 0.0
        self.late = late  # the share of flips after which the program is kept waiting
        self.random = np.random.default_rng(0)

    def sleep(self, seconds):
        self.now_s += seconds

    def perf_counter(self):
        return self.now_s

    def flip(self):
        self.now_s += self.cost_s
        if self.period_s:
            self.now_s = math.ceil(self.now_s / self.period_s) * self.period_s
        self.now_s += self.random.uniform(0, 0.0002)
        if self.random.random() < self.late:
            self.now_s += self.random.uniform(0, 0.03)
        return self.now_s


@pytest.mark.parametrize(
    ("monitor", "synchronised"),
    [
        (Monitor(1000 / 60), True),
        (Monitor(1000 / 59.94), True),
        (Monitor(1000 / 144), True),
        (Monitor(1000 / 165), True),
        (Monitor(), False),
        (Monitor(cost_ms=16.6), False),  # as slow as a display, but it waits for nothing
        (Monitor(16), False),  # SDL's timer for 60 Hz
        (Monitor(16, late=0.1), False),
        (Monitor(1000 / 60, late=0.05), True),
        (Monitor(10), None),
    ],
)
def test_only_a_display_that_is_waited_for_counts_as_synchronised(monitor, synchronised):
    assert measure_refresh(monitor.flip, monitor.sleep).synchronised is synchronised


@pytest.mark.parametrize(("asked_ms", "frames"), [(5, 1), (17, 1), (33, 2), (200, 12), (207, 12)])
def test_an_exposure_lasts_the_nearest_whole_number_of_frames(monkeypatch, asked_ms, frames):
    monitor = Monitor(1000 / 60)
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr(panel, "has_display", lambda: pygame.display.init() or True)
    monkeypatch.setattr(panel.Panel, "present", lambda _: monitor.flip())
    monkeypatch.setattr(display, "time", monitor)
    with closing(display.Display(pygame.Color("gray"), windowed=True)) as screen:
        screen.calibrate()
        onset_s = screen.flip()
        screen.hold(onset_s + asked_ms / 1e3)
        assert screen.flip() - onset_s == pytest.approx(frames / 60, abs=0.001)


@given(
    screen=st.sampled_from([(800, 600), (1280, 720), (1080, 1920), (3840, 2160)]),
    face=st.sampled_from([(92, 112), (151, 225), (1350, 1350), (320, 243)]),
    counts=st.tuples(st.integers(2, 20), st.just(0)) | st.tuples(st.just(1), st.integers(2, 9)),
)
def test_nothing_overlaps_or_leaves_the_screen(screen, face, counts):
    layout = lay_out(screen, face, *counts, exact=False)
    under = layout.captions[:1] + layout.captions[-1:] if counts[1] else layout.labels
    boxes = map(pygame.Rect, [layout.question, *layout.faces, *layout.buttons, *under, layout.foot])
    for first, second in combinations(boxes, 2):
        assert not first.colliderect(second)
        assert pygame.Rect(0, 0, *screen).contains(first.union(second))
    assert layout.faces[0].width / layout.faces[0].height == pytest.approx(face[0] / face[1], 0.03)


def test_nine_faces_fill_two_rows_of_a_wide_screen_and_two_are_never_stacked():
    faces = lay_out((1280, 720), (151, 225), 9, 0, exact=False).faces
    assert len({box.y for box in faces}) == 2
    assert faces[0].height > 720 / 3
    left, right = lay_out((1080, 1920), (151, 225), 2, 0, exact=False).faces
    assert left.y == right.y


def test_a_stated_size_is_kept_or_refused():
    assert lay_out((1280, 720), (151, 225), 9, 0, exact=True).faces[0][2:] == (151, 225)
    with pytest.raises(InvalidInputError, match=r"size is \[512, 640\].*at most \[\d+, \d+\]"):
        lay_out((1280, 720), (512, 640), 9, 0, exact=True)
