import pytest
from PIL import Image


@pytest.fixture(scope="session")
def london(data):
    """The paths of London's neutral photographs, each with a .tem beside it."""
    return sorted((data / "london" / "neutral_front").glob("*.jpg"))


@pytest.fixture(scope="session")
def portrait(london):
    """A small colour photograph of one face, higher than it is wide."""
    return Image.open(london[0]).crop((300, 200, 1050, 1150)).resize((300, 380))
