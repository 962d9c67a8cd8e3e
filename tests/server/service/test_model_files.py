"""A served folder, polled by the test and not by a clock."""

import asyncio
import shutil
import threading
from unittest.mock import Mock

import numpy as np
import psutil
import pytest

from eigenloom.errors import InvalidInputError
from eigenloom.server.service import catalogue, model_files
from eigenloom.server.service.model_files import ModelFiles
from tests.pictures import assert_same_picture, true_picture


@pytest.fixture
def lab(model_folder, tmp_path):
    return shutil.copyfile(model_folder / "colour.safetensors", tmp_path / "lab.safetensors")


def settled(files):
    for _ in range(2):
        files.refresh()
    return {name: model.hash for name, model in files.models.items()}


def test_one_look_takes_in_a_new_file_and_lets_go_of_a_lost_one(lab, model_folder, models):
    files = ModelFiles([lab.parent])
    shutil.copyfile(model_folder / "orl.safetensors", lab.with_stem("new"))
    lab.unlink()
    files.refresh()
    assert {name: model.hash for name, model in files.models.items()} == {"new": models["orl"].hash}


def test_a_file_that_is_still_growing_is_not_reported(lab, caplog):
    files, content = ModelFiles([lab.parent]), lab.read_bytes()
    for size in (100, 10_000, len(content)):
        assert list(files.models) == ["lab"]
        lab.with_stem("new").write_bytes(content[:size])
        files.refresh()
    assert (list(files.models), caplog.text.count("WARNING")) == (["lab", "new"], 0)


def test_a_served_file_is_neither_open_nor_mapped_so_windows_can_replace_it(lab):
    files, process = ModelFiles([lab]), psutil.Process()
    held = process.open_files() + getattr(process, "memory_maps", list)()  # macOS has no such list
    assert files.models
    assert not [each.path for each in held if str(lab.parent) in each.path]


@pytest.mark.parametrize("share", [0, 0.001, 0.5])
def test_a_half_copied_file_is_reported_once_and_changes_nothing(
    lab, model_folder, models, caplog, share
):
    files = ModelFiles([lab.parent])
    held, content = files.models["lab"], (model_folder / "orl.safetensors").read_bytes()
    lab.write_bytes(content[: int(len(content) * share)])
    assert settled(files) == settled(files) == {"lab": models["colour"].hash}
    (warning,) = caplog.messages
    assert f"{lab} is cut short" in warning

    lab.write_bytes(content)
    assert settled(files) == {"lab": models["orl"].hash}
    weights = np.array(held.profiles[:3])
    assert_same_picture(held.space.render(weights)[0], true_picture(models["colour"], weights))


def test_at_the_start_only_a_file_that_was_named_must_be_whole(lab, caplog):
    damaged = lab.with_stem("damaged")
    damaged.write_bytes(b"not a model")
    assert list(ModelFiles([lab.parent]).models) == ["lab"]
    assert "Passing over damaged.safetensors" in caplog.text
    with pytest.raises(InvalidInputError, match="damaged"):
        ModelFiles([lab, damaged])


def test_a_namesake_waits_until_the_first_has_gone(lab, model_folder, models, tmp_path):
    (other := tmp_path / "other").mkdir()
    files = ModelFiles([lab.parent, other])
    shutil.copyfile(model_folder / "orl.safetensors", other / lab.name)
    assert settled(files) == {"lab": models["colour"].hash}
    with pytest.raises(InvalidInputError, match="both be served"):
        ModelFiles([lab.parent, other])
    lab.unlink()
    assert settled(files) == {"lab": models["orl"].hash}


def test_a_model_that_met_a_lack_of_memory_is_tried_again(
    lab, model_folder, models, monkeypatch, caplog
):
    files = ModelFiles([lab])
    shutil.copyfile(model_folder / "orl.safetensors", lab)
    monkeypatch.setattr(model_files, "_RETRY_SECONDS", 0)
    with monkeypatch.context() as short:
        short.setattr(model_files, "load_model", Mock(side_effect=MemoryError))
        assert settled(files) == {"lab": models["colour"].hash}
    assert "MemoryError" in caplog.text
    assert settled(files) == {"lab": models["orl"].hash}


def test_a_disk_that_hangs_keeps_only_the_first_callers_waiting(lab, monkeypatch):
    files, answers = ModelFiles([lab]), threading.Event()
    monkeypatch.setattr(files, "refresh", Mock(side_effect=answers.wait))
    monkeypatch.setattr(catalogue, "_FRESH_SECONDS", -1)
    monkeypatch.setattr(catalogue, "_SLOW_DISK_SECONDS", 0.01)

    async def callers():
        served = catalogue.Catalogue(files.models, files)
        await served.refresh()
        await asyncio.sleep(0.05)
        monkeypatch.setattr(asyncio, "wait", Mock(side_effect=AssertionError))
        try:
            for _ in range(40):
                await served.refresh()
        finally:
            answers.set()
        await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})

    asyncio.run(callers())
    assert files.refresh.call_count == 2
