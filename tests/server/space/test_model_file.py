import json
from dataclasses import replace

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from eigenloom.errors import InvalidInputError
from eigenloom.server.space import model_file
from eigenloom.server.space.fitting.fit import fit_model
from eigenloom.server.space.model_file import check_destination, load_model, save_model


@pytest.fixture
def model():
    pixels = np.random.default_rng(0).integers(0, 256, (4, 5, 7, 3), np.uint8)
    return replace(
        fit_model(pixels, ["a", "b", "Zoë", "d/1"], learn=3, preparation={"align": "none"}),
        persons=("a", "a", "z", "d"),
        labels={"age": (1.5, None, 3.0, 4.0), "sex": ("f", "m", None, "f")},
        credit="A lab",
    )


@pytest.fixture
def path(tmp_path, model):
    save_model(model, tmp_path / "lab.safetensors")
    return tmp_path / "lab.safetensors"


@pytest.mark.parametrize("mapped", [True, False])
def test_a_model_comes_back_as_it_was_saved(model, path, mapped):
    loaded = load_model(path, mapped=mapped)
    assert not loaded.space.eigenvectors.flags.writeable
    assert loaded.hash == model.hash
    for name in vars(model).keys() - {"space"}:
        np.testing.assert_equal(getattr(loaded, name), getattr(model, name))


def test_safetensors_itself_reads_even_an_array_that_was_strided(model, path):
    save_model(replace(model, profiles=np.asfortranarray(model.profiles)), path)
    assert (load_file(path)["profiles"] == model.profiles).all()
    assert (load_file(path)["eigenvectors"] == model.space.eigenvectors).all()


@pytest.mark.parametrize("kept", [0, 5, 100, -1])
def test_a_truncated_file_is_refused(path, kept):
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(InvalidInputError, match="cut short"):
        load_model(path)


def test_a_changed_eigenvector_is_noticed(model, path):
    stored = model.space.eigenvectors[0, :2].tobytes()
    path.write_bytes(path.read_bytes().replace(stored, bytes(8)))
    with pytest.raises(InvalidInputError, match="hash"):
        load_model(path)


def test_damage_anywhere_past_the_header_or_to_a_name_is_noticed(path):
    content = path.read_bytes()
    start = 8 + int.from_bytes(content[:8], "little")
    for at in [content.index(b"d/1"), *range(start, len(content), 7)]:
        path.write_bytes(content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :])
        with pytest.raises(InvalidInputError, match="damaged"):
            load_model(path, mapped=False)


def test_a_later_format_or_another_programs_file_is_named_as_such(path):
    with safe_open(path, "numpy") as file:
        facts = json.loads(file.metadata()["eigenloom"]) | {"version": 99}
    arrays, other = load_file(path), path.with_stem("other")
    save_file(arrays, other, {"eigenloom": json.dumps(facts)})
    with pytest.raises(InvalidInputError, match="Upgrade"):
        load_model(other)
    save_file(arrays, other)
    with pytest.raises(InvalidInputError, match="not made by"):
        load_model(other)


def test_an_interrupted_save_leaves_the_earlier_file_and_nothing_else(monkeypatch, model, path):
    def interrupted(arrays, partial, metadata):
        partial.write_bytes(b"half")
        raise KeyboardInterrupt

    before = path.read_bytes()
    monkeypatch.setattr(model_file, "save_file", interrupted)
    with pytest.raises(KeyboardInterrupt):
        save_model(model, path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    ("name", "message"),
    [(".", "is a folder"), ("a.csv", "a.safetensors"), ("lab.safetensors/b.safetensors", "cannot")],
)
def test_a_path_that_cannot_take_a_model_is_refused(path, name, message):
    with pytest.raises(InvalidInputError, match=message):
        check_destination(path.parent / name)
