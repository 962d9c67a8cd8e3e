import threading
import time

import numpy as np
import pytest

from eigenloom.client import (
    EigenloomError,
    InvalidInputError,
    ModelMismatchError,
    ServerUnavailableError,
    connect,
)
from eigenloom.server.space.model_file import save_model
from tests.pictures import assert_same_picture, psnr, true_picture
from tests.servers import ServerProcess, eventually


@pytest.mark.parametrize("name", ["orl", "paper", "colour"])
def test_settle_is_exact_after_any_mix_of_show_and_sweep(server, name):
    model = server.model(name)
    random = np.random.default_rng(7)
    weights = model.profile(3)
    with model.canvas(weights) as canvas:
        for _ in range(25):
            for _ in range(random.integers(1, 5)):
                if random.random() < 0.4:
                    weights = model.random(random)
                    canvas.show(weights, "stretch" if random.random() < 0.2 else "natural")
                else:
                    start = weights if random.random() < 0.5 else model.random(random)
                    end = model.random(random)
                    sweep = canvas.sweep(start, end)
                    for position in random.uniform(-0.5, 1.5, random.integers(0, 4)):
                        sweep.to(position)
                        weights = start + position * (end - start)
                time.sleep(random.choice([0, 0, 0.003]))
            assert_same_picture(canvas.settle(), model.render(weights, canvas.tone))
            assert canvas.exact


def test_a_canvas_becomes_exact_at_rest_without_being_asked(server):
    model = server.model("orl")
    changed = threading.Event()
    with model.canvas(on_change=changed.set) as canvas:
        for face in range(1, 6):
            canvas.show(model.profile(face))
        assert changed.wait(20)
        eventually(lambda: canvas.exact)
        assert_same_picture(canvas.image, model.render(model.profile(5)))


def test_when_the_server_goes_a_canvas_keeps_its_weights_and_says_so(model_folder, models):
    with ServerProcess(model_folder / "orl.safetensors") as process:
        server = connect(process.address, patience_s=0.3)
        model = server.model()
        start, end = model.profile(1), model.profile(55)
        canvas = model.canvas(start)
        canvas.settle()
        sweep = canvas.sweep(start, end)
        sweep.to(0.5)
        eventually(lambda: psnr(canvas.image, true_picture(models["orl"], canvas.weights)) > 38)
    with server:
        with pytest.raises(ServerUnavailableError, match="went away"):
            model.render(start)
        canvas.show(end)
        with pytest.raises(ServerUnavailableError, match="went away"):
            canvas.settle()
        assert not server.status.connected
        assert np.array_equal(canvas.weights, end)


def test_canvases_and_batches_survive_a_restart_but_not_another_model(models, tmp_path):
    path = tmp_path / "lab.safetensors"
    save_model(models["orl"], path)
    with ServerProcess(path) as process, connect(process.address, patience_s=30) as server:
        model = server.model()
        canvas = model.canvas()
        canvas.settle()
        weights = np.tile(model.profiles(), (8, 1))
        faces = model.stream(weights)
        first = next(faces).image
        process.kill()
        canvas.show(weights[7])
        process.start()
        images = np.stack([first, *(face.image for face in faces)])
        assert_same_picture(images[::37], true_picture(models["orl"], weights[::37]))
        assert len(images) == len(weights)
        assert_same_picture(canvas.settle(), images[7])

        process.kill()
        save_model(models["paper"], path)
        process.start()
        canvas.show(weights[8])
        for call in (canvas.settle, lambda: model.render(weights[8])):
            with pytest.raises(ModelMismatchError, match="'lab' has changed"):
                call()

        save_model(models["orl"], path)
        eventually(lambda: server.model().hash == model.hash)
        canvas.show(weights[8])
        assert_same_picture(canvas.settle(), images[8])


def test_too_many_canvases_are_refused_and_the_others_go_on(server):
    model = server.model("colour")
    canvases = [model.canvas() for _ in range(65)]
    with pytest.raises(InvalidInputError, match="64 canvases"):
        canvases[-1].settle()
    canvases[0].close()
    canvases[-1].show(model.profile(2))
    assert_same_picture(canvases[-1].settle(), model.render(model.profile(2)))
    assert_same_picture(canvases[1].settle(), model.render(model.average))


def test_closed_things_say_so(address):
    with connect(address) as server:
        model = server.model("orl")
        with model.canvas() as canvas:
            canvas.settle()
        with pytest.raises(EigenloomError, match="canvas is closed"):
            canvas.show(model.average)
    with pytest.raises(EigenloomError, match="connection is closed"):
        model.render(model.average)
