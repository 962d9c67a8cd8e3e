"""Show faces in PsychoPy straight from the server. Run it with PsychoPy's Python."""

import numpy as np
from PIL import Image

from eigenloom.client import connect
from eigenloom.client.experiments.stimuli import Finish


def as_texture(image):
    """Return what an ImageStim draws exactly, and upright."""
    if image.ndim == 3:
        # An ImageStim takes 0 for black in a colour array, whatever its warning says.
        return Image.fromarray(image)
    # A grey array runs from -1 for black to +1 for white, and its first row is the bottom one.
    return np.flipud(image) / 127.5 - 1


def main():
    from psychopy import core, visual

    # Every face is fetched first, so that no trial waits for the network.
    with connect() as server:
        model = server.model()
        faces = model.render([model.random(seed) for seed in range(5)])
    finish = Finish(mask="oval", background=128)
    images = [finish.apply(face).image for face in faces]

    window = visual.Window((800, 800), units="pix", color=[128] * 3, colorSpace="rgb255")
    for image in images:
        height, width = image.shape[:2]
        visual.ImageStim(window, as_texture(image), size=(width, height)).draw()
        window.flip()
        core.wait(0.5)
    window.close()


if __name__ == "__main__":
    main()
