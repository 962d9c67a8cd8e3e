"""Axes, the morph, the map, photographs and eigenvalues, on pixel and shape models."""

import shutil
import threading
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, cycle
from types import SimpleNamespace

import numpy as np
import pygame
import pytest
from PIL import Image
from pygame.event import Event

from eigenloom.client import connect
from eigenloom.client.graphics import theme
from eigenloom.client.window.state.choices import AVERAGE, View
from eigenloom.client.window.widgets import Button, CheckBox, Field, Gauge, Picture, Readout, Text
from eigenloom.errors import AuthenticationError
from eigenloom.server.photos.alignment.landmarks import read_landmarks
from eigenloom.server.photos.face_set import SHAPE_OPTIONS, load_faces
from eigenloom.server.service.access.inviting import revoke
from eigenloom.server.space.model_file import save_model
from eigenloom.server.space.science.calibration import calibrate
from eigenloom.server.training import TrainingOptions, train
from eigenloom.wire.addresses import Address
from eigenloom.wire.invitations import PLAIN
from tests.pictures import assert_same_picture, true_picture
from tests.servers import ServerProcess, eventually, invite

SECOND = np.arange(30) // 10 == 1
SHAPE, TEXTURE = np.s_[:5], np.s_[5:]


@pytest.fixture(scope="module")
def served(models, data, tmp_path_factory):
    """A server with tokens, and its models: "many" has eight labels, and "shape" has one."""
    folder, photographs = tmp_path_factory.mktemp("views"), tmp_path_factory.mktemp("london")
    for path in sorted((data / "london/neutral_front").glob("*.tem"))[:6]:
        for each in (path, path.with_suffix(".jpg")):
            shutil.copyfile(each, photographs / each.name)
    faces = load_faces(photographs, replace(SHAPE_OPTIONS, size=(72, 96)))
    chance = np.random.default_rng(0)
    labels = {
        "second person": tuple("yes" if second else "no" for second in SECOND),
        **{f"shuffled {n}": tuple(chance.normal(size=30).tolist()) for n in range(6)},
        "a long name " * 9: (None, *(f"{'long ' * 9}{n % 11}" for n in range(29))),
    }
    colour = models["colour"]
    pixels = np.stack([true_picture(colour, profile) for profile in colour.profiles])
    colour = replace(colour, thresholds=calibrate(colour, pixels))
    own = {
        "many": replace(colour, labels=labels),
        "shape": replace(train(faces, TrainingOptions("shape")), labels={"x": tuple("aaabbb")}),
        "plain": colour,
        "replaced": models["colour"],
    }
    for name, model in own.items():
        save_model(model, folder / f"{name}.safetensors")
    tokens = tmp_path_factory.mktemp("tokens") / "tokens.json"
    invitation = invite(tokens, "everyone", "", PLAIN)
    with ServerProcess(folder, "--tokens", tokens) as process:
        invitation = replace(invitation, address=Address.parse(process.address))
        yield SimpleNamespace(models=own, folder=folder, tokens=tokens, invitation=invitation)


@pytest.fixture
def open_on(served, sit_at):
    with connect(served.invitation.line()) as server:
        yield lambda model, **options: sit_at(server, model=model, **options)


def set_slider(user, index, text):
    user.click("value", index)
    user.type(f"{text}\n")


def assert_close(weights, expected):
    assert np.abs(weights - expected).max() <= 1e-4 * np.abs(expected).max()


def test_an_axis_moves_a_face_along_the_difference_of_two_groups(open_on, served):
    user, model = open_on("many"), served.models["many"]
    assert not user.state.axes
    before, rank = user.state.face.weights, model.space.rank
    user.show("Axes")
    assert {"← no", "yes →"} <= set(user.texts)
    track = user.widget("slider", rank).track
    user.drag(track.centre, (track.right - 30, track.y))
    apart = model.profiles[SECOND].mean(axis=0) - model.profiles[~SECOND].mean(axis=0)
    assert np.corrcoef(user.state.face.weights - before, apart)[0, 1] > 0.9999
    assert_same_picture(user.image(0), true_picture(model, user.state.face.weights))
    set_slider(user, rank, "-1.5")
    assert user.state.axes[0].position(user.state.face.weights) == pytest.approx(-1.5, abs=1e-4)
    at_chance = sum(not axis.above_chance for axis in user.state.axes.values())
    assert 0 < at_chance == sum(text.startswith("At chance") for text in user.texts) < 6
    user.click("next")
    assert "shuffled 5" in user.texts


def test_an_axis_says_which_categories_it_leaves_out(open_on, served):
    user = open_on("many")
    user.show("Axes")
    assert not any(text.endswith("left out") for text in user.texts)
    user.click("next")
    note, axis = user.widget("left out", 7), user.state.axes[7]
    assert note.text == "9 others left out"
    user.point(note.box.centre)
    column = served.models["many"].labels[axis.name]
    listed = user.texts[-1].partition(": ")[2].split(", ")
    others = set(column) - {axis.low, axis.high, None}
    assert set(listed) == {f"{name} ({column.count(name)})" for name in others}


def test_a_morph_goes_beyond_its_ends_and_a_drag_is_undone_at_once(open_on, served):
    user, model = open_on("plain"), served.models["plain"]
    before = user.state.desk.faces
    start, end = before[0].weights, before[2].weights
    user.show("Morph")
    track = user.widget("slider", -1).track
    user.drag(track.centre, (track.x, track.y), (track.right + 9, track.y))
    assert_same_picture(user.image(1), true_picture(model, 2 * end - start))
    user.click("undo")
    assert user.state.desk.faces == before

    user.click("start", AVERAGE)
    set_slider(user, -1, "-100%")
    assert_close(user.state.face.weights, 2 * model.average - end)
    assert "anti-face −100%" in user.texts
    user.click("stop", 150)
    assert_close(user.state.face.weights, model.average + 1.5 * (end - model.average))
    assert "caricature 150%" in user.texts
    user.click("canvas", 2)
    user.click("average")
    assert "Both ends are the same face" in user.texts


def test_the_map_moves_a_face_to_the_mouse_even_on_axes_that_are_not_square(open_on, served):
    user, model = open_on("many"), served.models["many"]
    user.show("Map")
    user.click("across")
    user.type("second\n")
    plot = user.widget("map").box
    found = user.controller.enquiries.face_map(plot[2:], 1)
    x, y = found.points[14].round().astype(int).tolist()
    assert np.abs(user.pixels(plot)[y, x] - np.array(theme.CATEGORIES[1])).max() < 25
    user.drag(plot.centre, (plot.x + x, plot.y + y))
    moved, axis = user.state.face.weights, user.state.axes[0]
    assert axis.position(moved) == pytest.approx(axis.position(model.profiles[14]), abs=0.02)
    assert abs(moved[1] - model.profiles[14, 1]) < 0.03 * model.deviations[1]
    assert "second person: yes" in user.texts
    user.click_at((plot.x + x, plot.y + y), button=3)
    assert user.state.face.number == 15


def test_a_dropped_photograph_is_reconstructed_recognised_and_recalled(open_on, served, dropping):
    user, model = open_on("plain"), served.models["plain"]
    face = true_picture(model, model.profiles[12]).astype(int)
    user.send(dropping)
    assert user.state.view is View.PHOTOGRAPH
    assert user.state.choices.photograph.nearest[0] == 13
    assert model.faces[12] in user.texts
    assert np.abs(user.image(0) - face).max() <= 1
    user.click("hidden", 4)
    assert not user.controller.enquiries.recalled().key[:, :23].any()
    assert np.abs(user.widget("recall").pixels - face).max() <= 2
    user.click("hebbian")
    assert np.abs(user.widget("recall").pixels - face).mean() > 5


@pytest.fixture
def dropping(served, tmp_path):
    """The event of dropping a picture of face 13, which carries no weights."""
    model, path = served.models["plain"], tmp_path / "someone.png"
    Image.fromarray(true_picture(model, model.profiles[12]).astype(np.uint8)).save(path)
    return Event(pygame.DROPFILE, file=str(path))


def test_a_slow_photograph_goes_where_it_was_dropped_and_before_an_undo(open_on, dropping):
    user, arrived = open_on("plain"), threading.Event()
    before = user.state.desk.faces
    user.controller.worker.submit(arrived.wait, bool)
    user.send(dropping, wait=False)
    user.click("canvas", 3, wait=False)
    user.press(pygame.K_z, pygame.KMOD_CTRL, wait=False)
    arrived.set()
    user.send()
    assert user.state.desk.faces == before
    user.click("redo")
    assert user.state.desk.faces[0].title == "someone.png"
    assert user.state.desk.faces[1:] == before[1:]


def test_a_canvas_is_never_examined_by_the_model_that_opens_meanwhile(open_on):
    user, arrived = open_on("plain"), threading.Event()
    first = user.state
    user.show("Photograph")
    user.controller.worker.submit(arrived.wait, bool)
    user.type("mmany\n", wait=False)
    user.click("examine", wait=False)
    arrived.set()
    user.send()
    assert user.state.model.name == "many"
    assert user.state.choices.photograph is None
    assert first.choices.photograph.nearest[0] == 1


def test_keys_do_not_go_to_a_list_that_a_dropped_photograph_has_hidden(open_on, dropping):
    user = open_on("plain")
    user.show("Map")
    user.click("across")
    user.send(dropping)
    user.type("a")
    assert user.state.face.title.startswith("Average")


def test_a_file_that_is_no_photograph_gets_a_message(user, tmp_path):
    (tmp_path / "notes.png").write_bytes(b"not a picture")
    user.send(Event(pygame.DROPFILE, file=str(tmp_path / "notes.png")))
    assert "notes.png" in user.controller.interaction.message.text
    assert not user.state.can_undo


def test_the_eigenvalue_plot_has_a_bar_for_each_and_a_click_shows_its_eigenvector(user, models):
    eigenvalues = models["paper"].eigenvalues
    user.show("Eigenvalues")
    plot = user.widget("spectrum")
    columns = ((np.arange(100) + 0.5) * plot.box.width / 100).astype(int)
    heights = (pygame.surfarray.array3d(plot.surface)[columns] == theme.MUTED_ACCENT).all(2).sum(1)
    assert np.corrcoef(heights, np.log(eigenvalues))[0, 1] > 0.995
    point = plot.box.x + int(columns[6]), plot.box.y + 9
    user.click_at(point, button=3)
    assert np.count_nonzero(user.state.face.weights) == 7
    user.click_at(point)
    assert user.state.face.eigenvector == 7


def test_shape_and_texture_are_grouped_mixed_moved_apart_and_saved(open_on, served, tmp_path):
    user, model = open_on("shape"), served.models["shape"]
    start, end = (user.state.desk.faces[n].weights for n in (0, 2))
    assert {"Shape", "Texture"} <= set(user.texts)
    assert user.widget("slider", 4).box.right < 640 <= user.widget("slider", 5).box.x
    user.show("Morph")
    user.click("mix", 1)
    assert_close(user.state.face.weights, np.r_[end[SHAPE], start[TEXTURE]])
    set_slider(user, -3, "50")
    mixed = np.r_[end[SHAPE], (start + end)[TEXTURE] / 2]
    assert_close(user.state.face.weights, mixed)
    assert "shape 100% · texture 50%" in user.texts

    user.show("Axes")
    user.click("part", 1)
    track = user.widget("slider", 10).track
    user.drag(track.centre, (track.x + 40, track.y))
    weights = user.state.face.weights
    assert_close(weights[TEXTURE], mixed[TEXTURE])
    assert np.abs(weights - mixed)[SHAPE].max() > 0.1 * model.deviations[0]
    user.click("save")
    (picture,), (landmarks,) = tmp_path.glob("*.png"), tmp_path.glob("*.tem")
    assert picture.stem == landmarks.stem
    assert_same_picture(np.asarray(Image.open(picture)), user.image(1))
    points = read_landmarks(landmarks.read_bytes()).points
    assert np.abs(points - model.space.landmarks(weights.astype(np.float32))).max() <= 0.51


def test_figure_four_of_a_shape_model_shows_both_kinds_of_eigenvector(open_on):
    faces = open_on("shape", figure=4).state.desk.faces
    assert [face.note for face in faces] == [
        "shape 1",
        "shape 2",
        "shape 3",
        "texture 1",
        "texture 2",
    ]


@pytest.mark.parametrize(
    ("model", "size"), [("many", (1280, 720)), ("shape", (1366, 768)), ("plain", (2560, 1440))]
)
def test_no_view_has_parts_that_overlap_or_leave_the_panel(open_on, model, size):
    user, solid = (
        open_on(model, size=size),
        (Button, CheckBox, Field, Gauge, Text, Picture, Readout),
    )
    user.show("Photograph")
    user.click("examine")
    assert user.state.choices.photograph
    user.state.choices.colour = "a long name " * 9 if model == "many" else None
    for view in View:
        user.show(view.value)
        panel = pygame.Rect(user.window.layout.bands["panel"])
        boxes = [pygame.Rect(w.box) for w in user.window.widgets if isinstance(w, solid)]
        boxes = [box for box in boxes if box.colliderect(panel)]
        if view is View.MAP:  # the canvases' marks lie on it
            plot = pygame.Rect(user.widget("map").box)
            boxes = [plot, *(box for box in boxes if not plot.contains(box))]
        assert all(min(box.size) > 0 and panel.contains(box) for box in boxes), view
        assert not [(a, b) for a, b in combinations(boxes, 2) if a.colliderect(b)], view


def test_a_replaced_model_and_a_revoked_token_are_said_and_no_token_shows(served, sit_at, tmp_path):
    def wait_for(words):
        # Choosing the face that is already there asks the server nothing.
        keys = cycle(["f2\n", "f3\n"])
        eventually(lambda: (user.type(next(keys), wait=False), words in " ".join(user.texts))[1])

    path = served.folder / "replaced.safetensors"
    invitation = invite(served.tokens, "ann", str(served.invitation.address), PLAIN)
    with eventually(lambda: connected(invitation)) as server:
        user = sit_at(server, model="replaced")
        user.click("save")
        (saved,) = tmp_path.glob("*.png")
        assert invitation.token.encode() not in saved.read_bytes()
        save_model(served.models["shape"], path)
        wait_for("Open the new model")
        for number in range(4, 9):  # each asks again, and the reason must not flicker meanwhile
            user.type(f"f{number}\n", wait=False)
            assert "has changed" in " ".join(user.texts)
        old = user.state.model.hash
        user.click("reopen")
        assert user.state.model.hash != old
        assert "has changed" not in " ".join(user.texts)
        revoke(served.tokens, "ann")
        wait_for("Refused by")
        shown = " ".join(user.texts)
        assert "has been revoked" in shown
        assert "Reconnecting" not in shown
        assert invitation.token not in shown


def connected(invitation):
    """The server reads a new token a moment after it is written."""
    with suppress(AuthenticationError):
        return connect(invitation.line())
