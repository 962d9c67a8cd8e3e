"""Fuzz one parser with atheris, for a bounded time.

    python -m scripts.fuzz TARGET [--seconds 60] [--findings FOLDER]

It goes on after a fault, and keeps the shortest input for each line that failed.
"""

import argparse
import sys
import tempfile
import traceback
import warnings
from pathlib import Path

import atheris
from google.protobuf.message import DecodeError

with atheris.instrument_imports(include=["eigenloom"]):
    from eigenloom.errors import EigenloomError
    from scripts.fuzz.targets import TARGETS


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--findings", type=Path, help="(default: a new temporary folder)")
    arguments = parser.parse_args()
    folder = (arguments.findings or Path(tempfile.mkdtemp(prefix="fuzz-"))) / arguments.target
    (corpus := folder / "corpus").mkdir(parents=True)
    parse, seeds = TARGETS[arguments.target](folder)
    for number, seed in enumerate(seeds):
        parse(seed)
        (corpus / f"seed-{number}").write_bytes(seed)
    warnings.simplefilter("error", RuntimeWarning)  # an overflow is a fault too

    def attempt(data):
        try:
            parse(data)
        except (EigenloomError, DecodeError):  # gRPC refuses what is not a message
            pass
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            place = [frame for frame in frames if "site-packages" not in frame.filename][-1]
            path = (
                folder / f"fault-{type(error).__name__}-{Path(place.filename).stem}-{place.lineno}"
            )
            if not path.exists():
                print(f"FAULT {path}: {error!r:.200}", flush=True)
            if not path.exists() or len(data) < path.stat().st_size:
                path.write_bytes(data)

    options = f"-max_total_time={arguments.seconds}", "-seed=1", "-timeout=10", "-verbosity=0"
    more = "-print_final_stats=1", f"-artifact_prefix={folder}/"
    atheris.Setup([sys.argv[0], str(corpus), *options, *more], attempt)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
