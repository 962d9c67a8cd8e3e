import io

import grpc
import numpy as np
import pytest
from PIL import Image

from eigenloom.v1 import faces_pb2 as pb
from eigenloom.wire import pictures
from tests.pictures import assert_same_picture


def faces(model, count):
    noise = np.random.default_rng(0).standard_normal((count, len(model.average)))
    return (model.average + noise * model.deviations).astype("<f4")


def raw(data, model):
    return np.frombuffer(data, np.uint8).reshape(model.shape)


def test_a_description_has_one_value_for_each_eigenvector_and_face(model):
    assert len(model.eigenvalues) == len(model.average) == len(model.deviations) > 0
    assert list(model.eigenvalues) == sorted(model.eigenvalues, reverse=True)
    assert len(model.faces) == len(model.learned) > 1
    assert len(model.hash) == 64


def test_profiles_come_in_the_order_asked(stub, model, choice):
    def get(*numbers):
        return stub.GetProfiles(pb.ProfilesRequest(model=choice, faces=numbers)).weights

    assert get(2, 1) == get(2) + get(1) != get(1, 2)
    assert len(get(1)) == 4 * len(model.average)


def test_places_are_each_profile_times_each_direction(stub, model, choice):
    numbers = range(1, len(model.faces) + 1)
    profiles = stub.GetProfiles(pb.ProfilesRequest(model=choice, faces=numbers)).weights
    directions = np.random.default_rng(0).normal(size=(3, len(model.average))).astype("<f4")
    reply = stub.GetPlaces(pb.PlacesRequest(model=choice, directions=directions.tobytes()))
    expected = np.frombuffer(profiles, "<f4").reshape(len(numbers), -1) @ directions.T.astype(float)
    places = np.frombuffer(reply.places, "<f4").reshape(expected.shape)
    np.testing.assert_allclose(places, expected, atol=1e-5 * np.abs(expected).max())


@pytest.mark.parametrize("count", [0, 17])
def test_places_are_along_one_to_sixteen_directions(stub, model, choice, count):
    directions = bytes(4 * count * len(model.average))
    with pytest.raises(grpc.RpcError) as refusal:
        stub.GetPlaces(pb.PlacesRequest(model=choice, directions=directions))
    assert refusal.value.code() == grpc.StatusCode.INVALID_ARGUMENT


def test_the_exact_encodings_hold_the_same_pixels(stub, model, choice):
    def render(encoding):
        weights = faces(model, 1).tobytes()
        reply = stub.Render(pb.RenderRequest(model=choice, weights=weights, encoding=encoding))
        assert reply.shape == model.shape
        return reply.pictures[0]

    pixels = raw(render(pb.ENCODING_RAW), model)
    assert np.array_equal(np.asarray(Image.open(io.BytesIO(render(pb.ENCODING_PNG)))), pixels)
    packed = render(pb.ENCODING_RESIDUAL)
    assert np.array_equal(pictures.decode(packed, pb.ENCODING_RESIDUAL, pixels.shape), pixels)


def test_batches_come_whole_and_in_order(stub, model, choice):
    weights = faces(model, 300)
    replies = list(stub.RenderBatches(pb.RenderRequest(model=choice, weights=weights.tobytes())))
    images = [raw(picture, model) for reply in replies for picture in reply.pictures]
    assert len(images) == 300
    for index in range(0, 300, 23):
        alone = stub.Render(pb.RenderRequest(model=choice, weights=weights[index].tobytes()))
        assert_same_picture(images[index], raw(alone.pictures[0], model))


@pytest.mark.parametrize("call", ["Render", "RenderBatches"])
@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        (lambda r: setattr(r, "weights", r.weights[:-4]), "INVALID_ARGUMENT"),
        (lambda r: setattr(r, "weights", r.weights[:-4] + b"\0\0\xc0\x7f"), "INVALID_ARGUMENT"),
        (lambda r: setattr(r, "weights", r.weights[:-4] + b"\0\0\x80\x7f"), "INVALID_ARGUMENT"),
        (
            lambda r: setattr(r, "weights", r.weights * (5_000_000 // len(r.weights))),
            "INVALID_ARGUMENT",
        ),
        (lambda r: setattr(r, "tone", 9), "INVALID_ARGUMENT"),
        (lambda r: setattr(r, "encoding", 9), "INVALID_ARGUMENT"),
        (lambda r: setattr(r.model, "name", "../no such model"), "NOT_FOUND"),
        (lambda r: setattr(r.model, "hash", "0" * 64), "FAILED_PRECONDITION"),
    ],
    ids=["short", "nan", "infinite", "too many", "tone", "encoding", "name", "hash"],
)
def test_a_bad_request_is_refused_with_a_sentence(stub, model, choice, call, spoil, code):
    request = pb.RenderRequest(model=choice, weights=faces(model, 1).tobytes())
    spoil(request)
    with pytest.raises(grpc.RpcError) as refusal:
        list(getattr(stub, call)(request))
    assert refusal.value.code().name == code
    assert refusal.value.details().endswith(".")


def test_there_is_no_face_zero(stub, choice):
    with pytest.raises(grpc.RpcError) as refusal:
        stub.GetProfiles(pb.ProfilesRequest(model=choice, faces=[0]))
    assert refusal.value.code() == grpc.StatusCode.NOT_FOUND


def test_the_largest_finite_weights_give_black_and_white(stub, model, choice):
    weights = np.full(len(model.average), np.finfo("f4").max, "<f4")
    reply = stub.Render(pb.RenderRequest(model=choice, weights=weights.tobytes()))
    assert np.isin(raw(reply.pictures[0], model), (0, 255)).mean() > 0.9
    assert reply.clipped[0] > 0.9
