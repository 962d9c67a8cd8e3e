"""A set's table of conditions, for PsychoPy's Builder and for jsPsych."""

import json
import keyword
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from eigenloom.client.experiments.stimuli.design import Stimulus
from eigenloom.client.experiments.stimuli.manifest import Entry
from eigenloom.formats.json_text import as_json
from eigenloom.formats.tables import write_table

CSV = "conditions.csv"
TIMELINE = "timeline.js"

# Builder makes a variable of each heading, and already has an `image` of its own.
_FIRST = ("image_file", "stimulus_number", "stimulus_name")
_LAST = ("mean_luminance", "rms_contrast", "clipped_share")

_TIMELINE_START = """\
// For jsPsych 7 and 8, with its preload and image-keyboard-response plugins:
//   jsPsych.run(eigenloomTimeline(jsPsych, { folder: "my_set/", choices: ["f", "j"] }));
// Options other than folder, shuffle and repetitions go to each trial.
var eigenloomStimuli = [
"""
_TIMELINE_END = """\
];

var eigenloomPreload = eigenloomStimuli.map((row) => row.image_file);

function eigenloomTimeline(jsPsych, options = {}) {
  const { folder = "", shuffle = true, repetitions = 1, ...trial } = options;
  const path = (file) => folder.replace(/[^/]$/, "$&/") + file;
  return [
    { type: jsPsychPreload, images: eigenloomPreload.map(path) },
    {
      timeline: [
        {
          type: jsPsychImageKeyboardResponse,
          stimulus: jsPsych.timelineVariable("stimulus"),
          data: jsPsych.timelineVariable("row"),
          ...trial,
        },
      ],
      timeline_variables: eigenloomStimuli.map((row) => ({ stimulus: path(row.image_file), row })),
      randomize_order: shuffle,
      repetitions,
    },
  ];
}
"""


class ConditionsWriter:
    """Keeps its rows in `spool`, a temporary file, so that memory does not grow with the set."""

    def __init__(self, spool: IO[str]) -> None:
        self._spool = spool
        self._headings: dict[str, str] = {}

    def add(self, number: int, stimulus: Stimulus, entry: Entry) -> None:
        achieved = entry.achieved
        measures = (
            round(achieved.luminance, 3),
            round(achieved.contrast, 3),
            round(entry.most_clipped, 6),
        )
        row: dict[str, Any] = dict(zip(_FIRST, (entry.file, number, stimulus.name), strict=True))
        row.update((self._heading(key), value) for key, value in stimulus.conditions.items())
        row.update(zip(_LAST, measures, strict=True))
        self._spool.write(as_json(row) + "\n")

    def write(self, folder: Path) -> None:
        columns = [*_FIRST, *self._headings.values(), *_LAST]
        rows = map(json.loads, self._lines())
        write_table(folder / CSV, columns, ([_cell(row.get(at)) for at in columns] for row in rows))
        with (folder / TIMELINE).open("w", encoding="ascii", newline="\n") as script:
            script.write(_TIMELINE_START)
            # Pasted into a page, a name that holds </script> would end the script.
            script.writelines(line.replace("<", r"\u003c")[:-1] + ",\n" for line in self._lines())
            script.write(_TIMELINE_END)

    def _lines(self) -> Iterator[str]:
        self._spool.seek(0)
        yield from self._spool

    def _heading(self, key: str) -> str:
        """Return a distinct ASCII identifier for a column."""
        if key not in self._headings:
            heading = re.sub(r"\W+", "_", key, flags=re.ASCII)
            if not heading[:1].isalpha() or keyword.iskeyword(heading):
                heading = f"x_{heading}"
            while heading in (*_FIRST, *_LAST, *self._headings.values()):
                heading += "_"
            self._headings[key] = heading
        return self._headings[key]


def _cell(value: object) -> object:
    """Put an apostrophe, as a spreadsheet would, before text that PsychoPy would not keep as text.

    It runs a cell in brackets as Python, and turns the name 001_03 into 103.0, or stops at it.
    """
    if not isinstance(value, str):
        return value
    with suppress(ValueError):
        float(value.replace(",", "."))
        return f"'{value}"
    return f"'{value}" if value[:1] + value[-1:] in ("[]", "()") else value
