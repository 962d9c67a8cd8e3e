"""What the remote desktops show: a window that is only the face, playing gestures on request."""

import sys
import time

import numpy as np
import pygame

from scripts.bench.cases import paced


def main(path):
    first, *frames = np.load(path, mmap_mode="r")
    screen = pygame.display.set_mode(first.shape[1::-1], pygame.NOFRAME)

    def show(picture):
        colour = picture if picture.ndim == 3 else picture[..., None].repeat(3, 2)
        screen.blit(pygame.image.frombuffer(colour.tobytes(), screen.get_size(), "RGB"), (0, 0))
        pygame.display.flip()
        pygame.event.pump()

    for _ in range(4):
        show(first)
        time.sleep(0.5)
    print("ready", flush=True)
    for line in sys.stdin:
        for picture in paced(frames[slice(*map(int, line.split()))]):
            show(picture)
        print("ready", flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
