import pytest

from eigenloom.client import InvalidInputError, NotFoundError
from eigenloom.client.names import Names


def test_typed_digits_that_could_mean_two_faces_are_refused():
    names = Names("lab", ["1", "3", "5", "007", "12"])
    assert [*map(names.find, ["1", "#3", "3.png", "007", "12", "2"])] == [1, 3, 2, 4, 5, 2]
    assert (names.number("3"), names.number(3)) == (2, 3)
    with pytest.raises(InvalidInputError, match="#3 for '5', or #2 for '3'"):
        names.find("3")


def test_a_persons_padded_id_is_never_taken_for_a_face_number():
    names = Names("lab", ["001_03", "003_03", "004_03", "004_08"])
    assert names.find("003") == 2
    for text in ("002", "004"):
        with pytest.raises(NotFoundError, match="no face '00"):
            names.find(text)
