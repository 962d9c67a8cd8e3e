import numpy as np
import pytest

from eigenloom.server.photos.alignment.landmarks import Landmarks, Line, pupils_of, read_landmarks
from eigenloom.server.photos.files.decoding import UnusableError
from tests.server.photos.scenes import template


def test_a_tem_gives_its_points_and_lines(london):
    landmarks = read_landmarks(london[0].with_suffix(".tem").read_bytes())
    assert np.array_equal(landmarks.points, template(london[0]))
    assert len(landmarks.lines) == 44
    assert landmarks.lines[2] == Line((2, 3, 4, 5, 6, 7, 8, 9, 2), closed=False)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_tem_from_windows_reads_the_same(encoding):
    content = "2\r\n1,5\t2\r\n\r\n3 4.25\r\n".encode(encoding)
    assert read_landmarks(content).points.tolist() == [[1.5, 2], [3, 4.25]]


def test_a_pts_counts_pixels_from_one():
    content = b"version: 1\nn_points:  2\n{\n1 1\n10 20\n}\n"
    assert read_landmarks(content).points.tolist() == [[0.5, 0.5], [9.5, 19.5]]


@pytest.mark.parametrize(
    "content", [b"", b"3\n1 2\n3 4", b"1\nnan 2", b"notes", b"1\n1 2\n1 0 2 0 5"]
)
def test_a_damaged_landmark_file_is_refused(content):
    with pytest.raises(UnusableError, match="landmark file"):
        read_landmarks(content)


def test_every_london_template_gives_its_first_two_points_as_the_pupils(london):
    for points in map(template, london):
        assert np.array_equal(pupils_of(Landmarks(points)), points[:2])


def test_a_mirrored_template_does_not_turn_the_face_over(london):
    points = template(london[0]) * (-1, 1) + (1350, 0)
    assert np.array_equal(pupils_of(Landmarks(points)), points[[1, 0]])


def test_the_68_point_template_gives_the_middles_of_its_eyes(london):
    source = template(london[0])
    points = np.tile(source[55], (68, 1))
    points[36:42], points[42:48] = (
        source[[18, 19, 21, 22, 30, 28]],
        source[[23, 24, 26, 27, 33, 31]],
    )
    points[48:68] = source[87:107]
    np.testing.assert_allclose(pupils_of(Landmarks(points)), source[:2], atol=8)


def test_a_template_in_another_order_gives_no_pupils(london):
    points = template(london[0])
    others = [np.roll(points, shift, axis=0) for shift in range(1, 189)]
    for other in [*others, points[::-1], points[:68], points[20:], np.zeros((189, 2))]:
        assert pupils_of(Landmarks(other)) is None
