import itertools

import numpy as np
import pytest
from PIL import Image

from eigenloom.client import InvalidInputError, LimitError, NotFoundError
from eigenloom.client.commands import main
from eigenloom.client.experiments.stimuli.references import resolve
from tests.pictures import assert_same_picture, psnr, true_picture


def test_a_server_names_and_describes_its_models(server, models):
    assert server.models() == ["colour", "orl", "paper"]
    model = server.model("paper")
    assert (model.method, model.shape, model.rank) == ("autoassociator", (112, 92), 100)
    assert model.faces[:2] + model.faces[9:11] == ["s1/1", "s1/2", "s1/10", "s2/1"]
    assert model.learned.sum() == 100
    assert model.eigenvalues.sum() == pytest.approx(100)
    np.testing.assert_allclose(model.average, model.profiles().mean(axis=0), atol=1e-5)


def test_a_tilde_is_the_home_folder_but_may_also_begin_a_name(server, tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    model = server.model("orl")
    model.save("~/face.png", model.profile(2))
    model.save_all("~/all", model.profiles([1]))
    assert not main(f"render --face 1 -o ~/one.png --model orl --server {server.address}".split())
    assert [path.name for path in tmp_path.iterdir()] == ["home"]
    assert len(list(tmp_path.rglob("*.png"))) == 3
    np.testing.assert_array_equal(model.load("~/face.png").weights[0], model.profile(2))
    assert resolve(model, "~/face.png", tmp_path / "study").name == "face"
    with pytest.raises(InvalidInputError, match="~1"):
        model.project("~1.png")


@pytest.mark.parametrize("name", ["orl", "paper"])
def test_every_learned_face_comes_back_within_one_grey_level(server, orl_faces, name):
    model = server.model(name)
    images = model.render(model.profiles()[model.learned])
    assert np.abs(images.astype(int) - orl_faces[model.learned]).max() <= 1


@pytest.mark.parametrize("name", ["orl", "paper", "colour"])
def test_a_face_is_the_same_alone_in_a_batch_and_in_float64(server, models, name):
    model = server.model(name)
    weights = np.stack([model.random(seed) for seed in range(70)])
    stack = model.render(weights)
    assert_same_picture(stack, true_picture(models[name], weights))
    assert_same_picture(model.render(weights[69]), stack[69])
    assert_same_picture(model.render(weights[:3]), stack[:3])
    assert np.array_equal(model.render(weights), stack)


@pytest.mark.parametrize("name", ["orl", "paper"])
def test_a_halfway_morph_rounds_its_ties_the_same_way_on_every_path(server, orl_faces, name):
    model = server.model(name)
    pair = np.flatnonzero(model.learned)[[3, 40]]
    start, end = model.profiles(pair + 1)
    expected = (orl_faces[pair].sum(axis=0) + 1) // 2
    with model.canvas(start) as canvas:
        canvas.sweep(start, end).to(0.5)
        assert_same_picture(canvas.settle(), expected)
    assert_same_picture(model.render((start + end) / 2), expected)
    assert_same_picture(model.render(np.linspace(start, end, 11))[5], expected)


def test_a_face_is_found_by_number_or_name(server, models):
    model = server.model("orl")
    for face in (12, np.int64(12), "12", "s2/2", "s2/2.pgm"):
        assert np.array_equal(model.profile(face), models["orl"].profiles[11])


def test_places_along_eigenvectors_are_those_weights(server):
    model = server.model("orl")
    directions = np.eye(model.rank)[[4, 0]]
    assert np.array_equal(model.places(directions), model.profiles()[:, [4, 0]])
    assert np.array_equal(model.places(directions[0]), model.profiles()[:, 4])
    with pytest.raises(InvalidInputError, match="too long"):
        model.places(directions * 1e20)


def test_a_bad_array_in_a_set_is_named_by_its_place(server, orl_faces):
    with pytest.raises(InvalidInputError, match=r"^Photograph 2: .* Scale them to 0-255\.$"):
        server.model("orl").project_all([orl_faces[0], orl_faces[1] / 255, orl_faces[2]])


@pytest.mark.parametrize("kind", ["array", "file", "image"])
def test_a_generator_may_reuse_what_it_yields(server, orl_faces, tmp_path, kind):
    def photographs():
        array, path = np.empty_like(orl_faces[0]), tmp_path / "face.png"
        for array[...] in orl_faces[:40]:
            Image.fromarray(array).save(path, compress_level=0)
            with Image.open(path) as image:
                yield {"array": array, "file": path, "image": image}[kind]

    model = server.model("orl")
    weights = model.project_all(photographs())
    np.testing.assert_allclose(weights, model.profiles(range(1, 41)), atol=0.05)


def test_projecting_a_known_photograph_gives_its_profile(server, data, orl_faces):
    model = server.model("orl")
    for photograph in (data / "orl/s2/2.pgm", orl_faces[11], orl_faces[11].astype(float)):
        np.testing.assert_allclose(model.project(photograph), model.profile(12), atol=0.05)


def test_a_set_of_small_and_large_photographs_gets_the_weights_of_each(server, orl_faces, tmp_path):
    model, photographs = server.model("orl"), list(orl_faces[:30])
    for at in range(10, 16):
        photographs[at] = tmp_path / f"{at}.pgm"
        photographs[at].write_bytes(b"P5 92 112 255\n" + orl_faces[at].tobytes() + bytes(1 << 20))
    weights = model.project_all(photographs)
    np.testing.assert_allclose(weights, model.profiles(range(1, 31)), atol=0.05)
    assert np.array_equal(weights[20], model.project(photographs[20]))


def test_a_huge_landmark_file_is_refused(server, data, tmp_path):
    (tmp_path / "a.pgm").write_bytes((data / "orl/s1/1.pgm").read_bytes())
    (tmp_path / "a.tem").write_bytes(bytes(2 << 20))
    with pytest.raises(LimitError, match="landmark file"):
        server.model("orl").project(tmp_path / "a.pgm")


def test_floats_from_0_to_1_are_not_taken_for_a_black_photograph(server, orl_faces):
    with pytest.raises(InvalidInputError, match="0-255"):
        server.model("orl").project(orl_faces[0] / 255)


def test_zero_weights_are_black_in_the_paper_and_the_mean_face_in_pca(server, orl_faces):
    paper, pca = server.model("paper"), server.model("orl")
    assert not paper.render(np.zeros(paper.rank)).any()
    assert (
        np.abs(pca.render(np.zeros(pca.rank)) - orl_faces[pca.learned].mean(axis=0)).max() <= 0.51
    )


@pytest.mark.parametrize("name", ["orl", "paper"])
def test_an_eigenvector_is_stretched_from_black_to_white(server, models, name):
    model = server.model(name)
    weights = model.eigenvector(2)
    assert weights[1] * model.slider_scale == pytest.approx(100)
    vector = models[name].space.eigenvectors[1].astype(float).reshape(model.shape)
    expected = np.rint((vector - vector.min()) / np.ptp(vector) * 255)
    assert_same_picture(model.render(weights, tone="stretch"), expected)


def test_a_subset_counts_from_one_and_includes_its_ends(server):
    model = server.model("orl")
    kept = model.subset(np.ones(model.rank), "1-3, 35")
    assert np.flatnonzero(kept).tolist() == [0, 1, 2, 34]
    assert np.array_equal(model.subset(np.ones(model.rank), [1, 2, 3, 35]), kept)


@pytest.mark.parametrize("size", [1e6, 1e30, 3e38, 1e300])
def test_huge_weights_clip_and_never_wrap(server, models, size):
    model = server.model("paper")
    weights = np.zeros(model.rank)
    weights[1:3] = size, -size
    vectors = models["paper"].space.eigenvectors
    side = (vectors[1] - vectors[2]).reshape(model.shape)
    with model.canvas(weights) as canvas:
        for image in (model.render(weights), model.render([weights] * 2)[1], canvas.settle()):
            assert (image[side > 1e-5] == 255).all()
            assert (image[side < -1e-5] == 0).all()


def test_a_stream_reads_its_weights_lazily_and_reports_clipping(server, models):
    model = server.model("colour")
    weights = model.average + 6 * model.deviations
    (face,) = itertools.islice(model.stream(itertools.repeat(weights)), 1)
    space = models["colour"].space
    values = np.rint(space.origin + weights @ space.eigenvectors)
    assert face.clipped == pytest.approx(np.mean((values < 0) | (values > 255)), abs=1e-3)
    assert face.clipped > 0.01


def test_a_stream_may_be_fed_one_array_that_keeps_changing(server):
    model = server.model("colour")
    profiles, reused = model.profiles([1, 9, 17]), np.empty(model.rank)

    def changing():
        for reused[:] in profiles:
            yield reused

    assert np.array_equal([face.image for face in model.stream(changing())], model.render(profiles))


def test_thumbnails_are_small_likenesses(server):
    model = server.model("orl")
    small = model.thumbnails(model.profiles([1, 50]), height=56)
    halved = model.render(model.profile(50)).reshape(56, 2, 46, 2).mean(axis=(1, 3))
    assert small.shape == (2, 56, 46)
    assert psnr(small[1], halved) > 30


def test_no_weights_give_an_empty_stack(server):
    assert server.model("orl").render(np.zeros((0, 99))).shape == (0, 112, 92)


@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        (lambda s, m: s.model("nope"), NotFoundError, "no model 'nope'.*colour, orl, paper"),
        (lambda s, m: s.model(), NotFoundError, "Name a model"),
        (lambda s, m: m.profile(0), NotFoundError, "no face 0.*1 to 400"),
        (lambda s, m: m.profile(401), NotFoundError, "no face 401"),
        (lambda s, m: m.profile("s99/1"), NotFoundError, "no face 's99/1'"),
        (lambda s, m: m.profile(1.5), InvalidInputError, "whole number"),
        (lambda s, m: m.profiles([True, False]), InvalidInputError, "whole number"),
        (lambda s, m: m.project(Image.new("P", (92, 112))), InvalidInputError, "its path"),
        (lambda s, m: m.save_all("no", [m.average], names="ab"), InvalidInputError, "2 names"),
        (lambda s, m: m.eigenvector(0), NotFoundError, "no eigenvector 0.*1 to 99"),
        (lambda s, m: m.subset(m.average, "9-3"), InvalidInputError, "backwards"),
        (lambda s, m: m.subset(m.average, "a"), InvalidInputError, "1-20,35"),
        (lambda s, m: m.render([1, 2]), InvalidInputError, "99 eigenvectors, but 2"),
        (lambda s, m: m.render(np.zeros(198)), InvalidInputError, "but 198"),
        (lambda s, m: m.render([0] * 98 + [np.nan]), InvalidInputError, "Weight 99 is nan"),
        (lambda s, m: m.render([[0] * 99, [np.inf] * 99]), InvalidInputError, "row 2 is inf"),
        (lambda s, m: m.render("face"), InvalidInputError, "must be numbers"),
        (lambda s, m: m.render(m.average, tone="warm"), InvalidInputError, "no tone 'warm'"),
        (lambda s, m: m.canvas(np.zeros((2, 99))), InvalidInputError, "one vector"),
        (lambda s, m: m.canvas().show([np.nan] * 99), InvalidInputError, "finite"),
        (lambda s, m: m.project("missing.jpg"), InvalidInputError, "missing.jpg"),
        (lambda s, m: m.project(__file__), InvalidInputError, "test_model.py"),
    ],
)
def test_a_mistake_is_explained_and_the_connection_goes_on(server, mistake, error, message):
    model = server.model("orl")
    with pytest.raises(error, match=message):
        mistake(server, model)
    assert model.render(model.average).shape == (112, 92)
