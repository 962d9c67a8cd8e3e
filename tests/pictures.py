"""What pictures should be, computed apart from the product, and how to compare them."""

import numpy as np


def true_picture(model, weights):
    """The natural picture of weights under a FaceModel, in plain float64. Ties round up."""
    space = model.space
    values = space.origin + space.gain * np.asarray(weights, float) @ space.eigenvectors.astype(
        float
    )
    return (
        np.floor(values + 0.5002)
        .clip(0, 255)
        .astype(np.uint8)
        .reshape(*np.shape(weights)[:-1], *space.shape)
    )


def assert_same_picture(image, expected):
    """The design's tolerance: one level, in at most 0.1% of the values."""
    assert image.dtype == np.uint8
    assert image.shape == expected.shape
    difference = np.abs(image.astype(int) - expected)
    assert difference.max() <= 1
    assert np.count_nonzero(difference) <= max(1, difference.size / 1000)


def psnr(image, expected):
    return 10 * np.log10(255**2 / max(np.mean((image.astype(float) - expected) ** 2), 1e-3))
