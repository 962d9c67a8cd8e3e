"""Controlled sets of stimuli: choose a `Design`, `write_set` it, and later `verify_set` it."""

from eigenloom.client.experiments.stimuli.animation import Animation
from eigenloom.client.experiments.stimuli.axis_file import load_axis, save_axis
from eigenloom.client.experiments.stimuli.design import Design, Stimulus
from eigenloom.client.experiments.stimuli.finish import Finish
from eigenloom.client.experiments.stimuli.kinds import (
    along_axis,
    along_eigenvectors,
    averages,
    caricatures,
    continuum,
    mixes,
    random_faces,
    ranges,
    table,
)
from eigenloom.client.experiments.stimuli.verifying import Verdict, verify_set
from eigenloom.client.experiments.stimuli.writing import Written, write_set

__all__ = [
    "Animation",
    "Design",
    "Finish",
    "Stimulus",
    "Verdict",
    "Written",
    "along_axis",
    "along_eigenvectors",
    "averages",
    "caricatures",
    "continuum",
    "load_axis",
    "mixes",
    "random_faces",
    "ranges",
    "save_axis",
    "table",
    "verify_set",
    "write_set",
]
