"""Where the real faces are, for tests and benchmarks: orl/, yale/, london/ and formats/."""

import os
from pathlib import Path

DATA = Path(os.environ.get("EIGENLOOM_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
