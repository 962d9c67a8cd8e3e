"""What a shared server must survive, at lengths and sizes too great for the tests. Linux only.

    python -m scripts.soak [NAME ...]

Each soak starts its own servers, on loopback. All of them
take about 20 minutes; they can also be run side by side.
"""

import sys
import tempfile
from pathlib import Path

from threadpoolctl import threadpool_limits

from scripts.bench.rows import HEADINGS, markdown
from scripts.soak import endurance, failures, neighbours, scaling, silence
from scripts.soak.setting import Setting

SOAKS = {
    "kill": failures.kill,
    "drain": failures.drain,
    "restart": failures.restart,
    "hang": failures.hang,
    "silence": silence.rows,
    "neighbours": neighbours.rows,
    "scaling": scaling.rows,
    "drag-and-idle": endurance.drag_and_idle,
    "churn": endurance.churn,
}


def main(names):
    if not set(names) <= set(SOAKS):
        return f"Choose from: {', '.join(SOAKS)}"
    print(markdown(HEADINGS), markdown(["---"] * len(HEADINGS)), sep="\n")
    missed = False
    for name in names or SOAKS:
        with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
            for row in SOAKS[name](Setting(Path(folder))):
                print(markdown(row.cells()), flush=True)
                missed |= "missed" in row.cells()[-1]
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
