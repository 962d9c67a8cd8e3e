import numpy as np
import pygame
import pytest

from eigenloom.client.window.drawing.pictures import dither, picture_surface
from eigenloom.client.window.state.choices import Mode


def shown(pixels, size, mode, pan=(0, 0)):
    screen = pygame.Surface(size, depth=32)
    screen.blit(picture_surface(pixels, size, mode, pan), (0, 0))
    return np.swapaxes(pygame.surfarray.array3d(screen), 0, 1)


def test_a_pixel_lights_its_share_of_sixteen_dots():
    grey = np.arange(256, dtype=np.uint8).reshape(8, 32)
    cells = dither(grey, 0, 0, 128, 32).reshape(8, 4, 32, 4)
    assert set(np.unique(cells)) == {0, 255}
    assert np.array_equal((cells > 0).sum(axis=(1, 3)), np.rint(grey / 255 * 16))


def test_the_lit_dots_differ_from_cell_to_cell_and_favour_no_place():
    dots = dither(np.full((50, 50), 128, np.uint8), 0, 0, 200, 200) > 0
    cells = dots.reshape(50, 4, 50, 4).swapaxes(1, 2).reshape(-1, 16)
    assert len(np.unique(cells, axis=0)) > 2000
    assert np.allclose(cells.mean(axis=0), 0.5, atol=0.05)


def test_panning_shows_a_part_of_the_same_dots():
    grey = np.random.default_rng(0).integers(0, 256, (301, 47), np.uint8)
    whole = dither(grey, 0, 0, 188, 1204)
    assert np.array_equal(dither(grey, 3, 1001, 101, 77), whole[1001:1078, 3:104])
    assert np.array_equal(
        shown(grey, (101, 77), Mode.MONOCHROME, (1, 1))[..., 0], whole[-77:, -101:]
    )


def test_sixteen_levels_reach_the_screen_however_the_picture_is_enlarged():
    ramp = np.tile(np.arange(256, dtype=np.uint8), (9, 1))
    assert list(np.unique(shown(ramp, (701, 25), Mode.LEVELS))) == list(range(0, 256, 17))


@pytest.mark.parametrize("zoom", [0.4, 1, 2.6])
@pytest.mark.parametrize("colour", [False, True])
def test_a_picture_of_odd_width_is_neither_flipped_nor_sheared(zoom, colour):
    def ramps(width, height):
        y, x = np.meshgrid(*((np.arange(n) + 0.5) / n for n in (height, width)), indexing="ij")
        return np.stack(
            [180 * x + 60 * y, 200 * y, 40 + 0 * x] if colour else [180 * x + 60 * y], -1
        )

    size = round(151 * zoom), round(225 * zoom)
    pixels = np.squeeze(ramps(151, 225).round().astype(np.uint8))
    assert np.abs(shown(pixels, size, Mode.FULL) - ramps(*size)).max() < 4


@pytest.mark.parametrize("width", [91, 80, 61, 46, 30, 23])
def test_a_shrunken_colour_face_is_as_light_as_the_picture(orl_faces, width):
    pixels = np.stack(orl_faces[:3], axis=-1)
    seen = shown(pixels, (width, width * 112 // 92), Mode.FULL)
    assert abs(seen.mean() - pixels.mean()) < 0.8
