"""A server of one labelled model, as the examples expect to find."""

from dataclasses import replace

import pytest

from eigenloom.client import connect
from eigenloom.server.space.model_file import save_model
from tests.servers import ServerProcess


@pytest.fixture(scope="session")
def labelled_address(models, tmp_path_factory):
    """ORL under another name, with made-up labels: `half` parts the persons at the twentieth."""
    labels = {
        "half": ("early",) * 200 + ("late",) * 199 + (None,),
        "2 söng": tuple(float(n % 2) for n in range(400)),
    }
    persons = tuple(name.partition("/")[0] for name in models["orl"].faces)
    path = tmp_path_factory.mktemp("labelled") / "labelled.safetensors"
    save_model(replace(models["orl"], labels=labels, persons=persons), path)
    with ServerProcess(path) as process:
        yield process.address


@pytest.fixture(scope="session")
def model(labelled_address):
    with connect(labelled_address) as server:
        yield server.model()
