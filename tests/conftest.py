"""Fixtures for every test: the real faces, and the programs as users run them."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from PIL import Image

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")

DATA = Path(os.environ.get("EIGENLOOM_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture(scope="session")
def data():
    """The folder that holds orl/, yale/, london/ and formats/."""
    if not DATA.is_dir():
        pytest.skip(f"the face sets are not at {DATA}; set EIGENLOOM_TEST_DATA")
    return DATA


@pytest.fixture(scope="session")
def orl_faces(data):
    """All 400 ORL photographs, (400, 112, 92), in number order."""
    paths = [data / f"orl/s{person}/{n}.pgm" for person in range(1, 41) for n in range(1, 11)]
    return np.stack([np.asarray(Image.open(path)) for path in paths])


@pytest.fixture(scope="session")
def run():
    """Run an installed program, as in `run("eigenloom-server", "info", path)`."""

    def run(program, *arguments, **options):
        command = [Path(sys.executable).with_name(program), *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, timeout=100, **options)

    return run
