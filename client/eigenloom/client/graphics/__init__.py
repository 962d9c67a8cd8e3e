"""What the window and the experiments both draw with. Importing this does not load pygame."""

import os
from pathlib import Path

FONTS = Path(__file__).with_name("fonts")

DESIGN_SIZE = (1280, 720)
"""Lengths on screen are written for a window of this size, and scaled."""

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
