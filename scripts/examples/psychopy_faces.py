"""Show faces in PsychoPy straight from the server. Run it with PsychoPy's Python."""

import numpy as np

from eigenloom.client import connect
from eigenloom.client.experiments.stimuli import Finish


def as_texture(image):
    """PsychoPy wants -1 for black and +1 for white, and draws the first row at the bottom."""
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
