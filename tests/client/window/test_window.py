import random

import numpy as np
import pygame
import pytest
from PIL import Image
from pygame.event import Event

from eigenloom.client import InvalidInputError, connect
from eigenloom.client.graphics.pen import Pen
from eigenloom.client.window import open_window, save_figures
from eigenloom.client.window.drawing.compositor import Compositor
from eigenloom.client.window.drawing.surfaces import Surfaces
from eigenloom.server.space.fitting.fit import fit_model
from eigenloom.server.space.model_file import save_model
from tests.pictures import assert_same_picture, psnr, true_picture
from tests.servers import ServerProcess, eventually


def assert_as_if_drawn_afresh(user):
    afresh = pygame.Surface(user.surface.get_size(), depth=32)
    Compositor(Pen(afresh, user.window.layout.scale), Surfaces()).paint(user.window.widgets)
    assert afresh.get_buffer().raw == user.surface.get_buffer().raw


def test_figure_five_is_two_eigenvectors_and_their_sums(server, sit_at, models):
    user, model = sit_at(server, model="paper", figure=5), models["paper"]
    for n in (0, 1):
        eigenvector = model.space.eigenvectors[n].astype(float).reshape(112, 92)
        stretched = (eigenvector - eigenvector.min()) / np.ptp(eigenvector) * 255
        assert_same_picture(user.image(n), stretched.round())
    for canvas, sd in ((2, 2), (3, -2)):
        weights = np.zeros(100)
        weights[:2] = model.average[0], model.average[1] + sd * model.deviations[1]
        assert_same_picture(user.image(canvas), true_picture(model, weights))


def test_a_face_is_chosen_by_number_name_or_thumbnail(user, models, orl_faces):
    learned, novel = (int(np.argmax(models["paper"].learned == kind)) for kind in (True, False))
    user.click("thumbnail", learned + 1)
    assert np.abs(user.image(0).astype(int) - orl_faces[learned]).max() <= 1
    user.type(f"f{novel + 1}\n")
    assert f"novel · s1/{novel + 1}" in user.texts
    user.type("fs40/10\n")
    assert "Face 400" in user.texts
    assert user.widget("thumbnail", 400)


def test_an_eigenvector_reads_100_and_its_page_comes_up(user):
    user.type("e90\n")
    assert [user.widget("value", n).text for n in (88, 89, 90)] == ["0", "100", "0"]
    assert "stretched · weight 100, others 0" in user.texts
    user.click("average")
    assert user.state.face.tone == "natural"


def test_a_subset_can_be_widened_again_and_waits_for_its_face(user, models):
    model = models["paper"]
    user.type("f12\ns1-3\n")
    user.type("s1-20,35\n")
    kept = np.isin(np.arange(1, 101), [*range(1, 21), 35])
    assert_same_picture(user.image(0), true_picture(model, model.profiles[11] * kept))
    user.click("reset")
    assert_same_picture(user.image(0), true_picture(model, model.profiles[11]))


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("f0\n", "no face 0"),
        ("fnobody\n", "no face 'nobody'"),
        ("e101\n", "no eigenvector 101"),
        ("s9-2\n", "runs backwards"),
        ("mnone\n", "none"),
    ],
)
def test_a_mistake_gets_a_message_and_changes_nothing(user, typed, message):
    before = user.state.desk
    user.type(typed)
    assert message in user.controller.interaction.message.text
    assert user.controller.interaction.message.text in user.texts
    assert user.state.desk == before


def test_a_huge_weight_clips_and_the_status_line_says_so(user, models):
    user.click("value", 0)
    user.type("1e25\n")
    assert user.image(0).min() == 255
    assert "100.0% clipped" in user.texts
    for index in (1, 0):
        track = user.widget("slider", index).track
        user.drag(track.centre, (track.x - 20, track.y))
    assert_same_picture(user.image(0), true_picture(models["paper"], user.state.face.weights))
    assert user.image(0).max() < 255


def test_entering_a_value_untouched_does_not_round_the_weight(user):
    user.click("value", 4)
    user.type("\n")
    assert not user.state.can_undo


def test_a_drag_goes_on_without_the_server_and_is_exact_once_it_is_back(
    sit_at, model_folder, models
):
    model = models["orl"]
    with (
        ServerProcess(model_folder / "orl.safetensors") as process,
        connect(process.address) as server,
    ):
        user = sit_at(server)
        gauge = user.widget("slider", 1)
        knob, end = gauge.track.x + gauge.knob, (gauge.track.x - 50, gauge.track.y)
        user.drag((knob, gauge.track.y), (knob + 1, gauge.track.y), release=False)
        user.send()
        process.kill()
        user.point(end, wait=False)
        weights = model.profiles[user.state.face.number - 1].copy()
        weights[1] = model.average[1] - 3 * model.deviations[1]
        assert psnr(user.image(0), true_picture(model, weights)) > 38
        assert "Approximate" in user.texts
        eventually(lambda: user.send(wait=False) and "Reconnecting" in " ".join(user.texts))
        process.start()
        user.send(Event(pygame.MOUSEBUTTONUP, pos=end, button=1))
        assert_same_picture(user.image(0), true_picture(model, weights))


def test_a_server_that_refused_and_then_went_away_is_said_to_be_away(sit_at, models, tmp_path):
    def wait_for(words):
        eventually(lambda: (user.type("r", wait=False), words in " ".join(user.texts))[1])

    for name in ("kept", "removed"):
        save_model(models["colour"], tmp_path / f"{name}.safetensors")
    with ServerProcess(tmp_path) as process, connect(process.address) as server:
        user = sit_at(server, model="removed")
        (tmp_path / "removed.safetensors").unlink()
        wait_for("Refused by")
        process.kill()
        wait_for("Your work is kept")


def test_a_face_in_the_strip_is_chosen_without_waiting_for_the_server(user, models):
    user.click("thumbnail", 7, wait=False)
    assert user.state.face.number == 7
    assert np.allclose(user.state.face.weights, models["paper"].profiles[6])


def test_hovering_shows_the_eigenvector(user, models):
    user.point(user.widget("slider", 6).box.centre)
    picture = [widget for widget in user.window.widgets if hasattr(widget, "pixels")][-1]
    eigenvector = models["paper"].space.eigenvectors[6]
    assert "Eigenvector 7" in user.texts
    assert np.corrcoef(picture.pixels.ravel(), eigenvector)[0, 1] > 0.99


def test_a_saved_canvas_is_restored_by_dropping_it_on_its_own_model_only(user, tmp_path):
    user.type("e3\n")
    user.click("save")
    user.click("save")
    paths = sorted(tmp_path.iterdir())
    assert [path.name for path in paths] == ["paper-eigenvector-3.png", "paper-eigenvector-3_2.png"]
    drop = Event(pygame.DROPFILE, file=str(paths[0]))
    user.click("canvas", 3)
    user.send(drop)
    assert np.array_equal(user.image(3), np.asarray(Image.open(paths[0])))
    user.type("morl\n")
    user.send(drop)
    assert user.controller.interaction.message.error
    assert not user.controller.refusal
    assert not user.state.can_undo


def test_a_figure_replaces_every_canvas_and_is_undone_in_one_step(user):
    before = user.state.desk.faces
    user.type("p4\n")
    assert [face.eigenvector for face in user.state.desk.faces] == [1, 2, 3, 4, 5]
    user.click("undo")
    assert user.state.desk.faces == before


def test_an_input_method_shows_its_unfinished_word_and_keeps_its_enter(user):
    user.type("fs40")
    before = user.pixels(user.window.typing_box)
    user.send(Event(pygame.TEXTEDITING, text="/1", start=2, length=0))
    assert not np.array_equal(user.pixels(user.window.typing_box), before)
    user.type("\n")
    assert not user.controller.interaction.message
    user.send(Event(pygame.TEXTINPUT, text="/10"))
    user.type("\n")
    assert user.state.face.number == 400


def test_thumbnails_stay_on_screen_while_the_window_is_resized(user):
    user.window.draw_on(pygame.Surface((1400, 1100), depth=32))
    user.send(wait=False)
    strip = user.window.layout.bands["strip"]
    shown = [w for w in user.window.widgets if hasattr(w, "pixels") and strip.holds(w.box.centre)]
    assert all(picture.pixels is not None for picture in shown)
    assert len(shown[0].pixels) < shown[0].box.height
    user.send()
    assert (
        len(next(w for w in user.window.widgets if w.box == shown[0].box).pixels)
        == shown[0].box.height
    )


def test_the_work_on_a_model_is_there_on_coming_back(user):
    user.type("r")
    before = user.image(0)
    user.click("model")
    user.click("menu", user.controller.models.index("colour"))
    assert user.image(0).shape == (61, 47, 3)
    user.type("mpap\n")
    assert np.array_equal(user.image(0), before)


def test_monochrome_pans_dot_for_dot(user):
    user.click("mode", 2)
    box = user.widget("canvas", 0).box
    before = user.pixels(box)
    user.drag(box.centre, (box.centre[0], box.centre[1] + 21))
    assert np.array_equal(user.pixels(box)[21:], before[:-21])


def test_only_what_changed_is_drawn(user):
    canvases = [pygame.Rect(canvas.picture) for canvas in user.window.layout.canvases]
    changed = user.point(user.widget("quit").box.centre, wait=False)
    assert 0 < sum(area.width * area.height for area in changed) < 1280 * 720 / 20
    gauge = user.widget("slider", 2)
    user.drag((gauge.track.x + gauge.knob, gauge.track.y), gauge.track[:2], release=False)
    user.send()
    changed = user.point(gauge.track.centre, wait=False)
    assert [canvas.collidelist(changed) >= 0 for canvas in canvases] == [True] + [False] * 4


def test_the_help_and_each_mode_leave_nothing_behind(user):
    user.point(user.widget("slider", 12).box.centre)
    for key in "??vrvrv":
        user.type(key)
        assert_as_if_drawn_afresh(user)


def test_a_drag_ends_at_the_same_weight_however_its_moves_are_batched(user):
    track, weights = user.widget("slider", 2).track, []
    moves = [Event(pygame.MOUSEMOTION, pos=(track.x + x, track.y)) for x in (40, -30, 9)]
    for batches in ([moves], [[move] for move in moves]):
        user.drag(track.centre, release=False)
        for batch in batches:
            user.send(*batch, wait=False)
        user.send(Event(pygame.MOUSEBUTTONUP, pos=moves[-1].pos, button=1))
        weights.append(user.state.face.weights)
        user.click("undo")
    assert np.allclose(*weights)
    assert weights[0][2] != user.state.face.weights[2]


def test_after_any_input_the_screen_is_as_if_drawn_afresh_and_canvases_are_true(user, models):
    chance = random.Random(1)
    keys = [pygame.K_TAB, pygame.K_RETURN, pygame.K_ESCAPE, pygame.K_PAGEDOWN, pygame.K_PAGEUP]
    keys += [pygame.K_LEFT, pygame.K_UP, pygame.K_DOWN, pygame.K_DELETE, pygame.K_z, pygame.K_y]
    for n in range(1, 151):
        point = chance.choice([w for w in user.window.widgets if w.control]).box.centre
        mod = chance.choice([0, 0, pygame.KMOD_SHIFT, pygame.KMOD_CTRL])
        events = [
            Event(pygame.MOUSEMOTION, pos=point),
            Event(pygame.MOUSEBUTTONDOWN, pos=point, button=chance.choice([1, 1, 3])),
            *[Event(pygame.MOUSEBUTTONUP, pos=point, button=1)] * 2,
            Event(pygame.MOUSEWHEEL, x=0, y=chance.choice([-2, 1])),
            Event(pygame.KEYDOWN, key=chance.choice(keys), mod=mod),
            Event(pygame.TEXTINPUT, text=chance.choice("mfesartlduvnn 123-é\0")),
        ]
        user.send(*chance.choices(events, k=4), wait=n % 50 == 0)
        if n % 50 == 0:
            assert_as_if_drawn_afresh(user)
            for canvas, face in enumerate(user.state.desk.faces):
                expected = user.state.model.render(face.weights, face.tone)
                assert np.abs(user.image(canvas).astype(int) - expected).max() <= 1


def test_a_model_of_two_faces_opens_on_every_figure(orl_faces, tmp_path):
    save_model(fit_model(orl_faces[:2], ["long " * 60, "b"]), tmp_path / "two.safetensors")
    with ServerProcess(tmp_path) as process, connect(process.address) as server:
        paths = save_figures(server, "two", tmp_path / "figures")
    assert [path.name for path in paths] == ["figure-3.png", "figure-4.png", "figure-5.png"]
    assert paths[0].read_bytes() != paths[1].read_bytes()


@pytest.mark.parametrize(
    "options", [{"scale": 0}, {"scale": float("nan")}, {"figure": 6}, {"size": (640, 359)}]
)
def test_a_window_that_cannot_be_is_refused(server, options):
    with pytest.raises(InvalidInputError):
        open_window(server, **options)
