"""Reverse correlation on an observer of your own, such as a network that scores pictures.

Usage: python own_observer.py FOLDER [MODEL]
"""

import sys
from pathlib import Path

from eigenloom.client import connect
from eigenloom.client.experiments.studies import ReverseCorrelation, analyse, run_study


def lit_from_the_left(picture):
    """Of each pair, the face with the higher number is chosen."""
    middle = picture.shape[1] // 2
    return picture[:, :middle].mean() - picture[:, middle:].mean()


folder = Path(sys.argv[1])
with connect() as server:
    model = server.model(*sys.argv[2:])
    design = ReverseCorrelation(trials=300)
    record = run_study(model, design, "lighting", folder, observer=lit_from_the_left)
    findings = analyse(model, [record])
    findings.save(folder / "analysis")
print(*findings.summary, sep="\n")
