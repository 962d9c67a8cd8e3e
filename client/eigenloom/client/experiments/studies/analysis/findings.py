"""What an analysis found, and writing it to a folder."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from eigenloom.arrays import Floats
from eigenloom.client import Axis, Model
from eigenloom.client.experiments import sheets
from eigenloom.client.experiments.folders import names_in, staged
from eigenloom.client.experiments.stimuli.axis_file import save_axis
from eigenloom.client.experiments.stored import Format
from eigenloom.client.experiments.studies.records import Record
from eigenloom.errors import InvalidInputError
from eigenloom.formats import png
from eigenloom.formats.files import user_path
from eigenloom.formats.json_text import as_json
from eigenloom.formats.tables import write_table
from eigenloom.threads import CORES, map_ahead

Row: TypeAlias = dict[str, Any]
T = TypeVar("T")

_LIST = "analysis.json"
_FORMAT = Format("eigenloom analysis", 1, "an analysis's list of files", "Choose another folder.")
# An edited list must not get a record deleted, nor anything outside the folder.
_RESULT = re.compile(r"((faces|runs)/)?[^/\\:]+\.(csv|png|txt|json)")


@dataclass
class Findings:
    """Each key is also the name of the file that `save` writes."""

    model: Model
    summary: list[str] = field(default_factory=list)
    tables: dict[str, list[Row]] = field(default_factory=dict)
    figures: dict[str, Image.Image] = field(default_factory=dict)
    faces: dict[str, Floats] = field(default_factory=dict)  # (rank,) weights
    axis: Axis | None = None  # from ratings

    def __str__(self) -> str:
        return "\n".join(self.summary)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Replace any earlier analysis in `folder`. No other file is touched."""
        target = user_path(folder)
        with staged(target, _LIST, lambda: _listed(target / _LIST)) as stage:
            self._write(stage)
            listing = as_json(_FORMAT.stamp | {"files": sorted(names_in(stage))}, indent=1)
            (stage / _LIST).write_text(listing + "\n", "ascii")

    def add_sheet(
        self, name: str, heading: str, faces: Sequence[Floats], captions: Sequence[str]
    ) -> None:
        """Add a figure of the pictures of (rank,) weights, each over its caption."""
        pictures = (face.image for face in self.model.stream(faces[: sheets.MOST_FACES]))
        self.add_thumbnails(name, heading, list(map_ahead(sheets.thumbnail, pictures)), captions)

    def add_thumbnails(
        self, name: str, heading: str, thumbnails: Sequence[Image.Image], captions: Sequence[str]
    ) -> None:
        """As `add_sheet`, for faces that have been drawn already."""
        if len(captions) > (most := sheets.MOST_FACES):
            heading += f" (the first {most})"
        self.figures[name] = sheets.sheet(heading, thumbnails[:most], captions[:most])

    def _write(self, folder: Path) -> None:
        weights = [
            {"face": name, "model_hash": self.model.hash}
            | {f"w{n}": weight for n, weight in enumerate(face.tolist(), 1)}
            for name, face in self.faces.items()
        ]
        jobs = [partial(_write_tables, folder, self.tables | {"weights": weights})]
        for name, face in self.faces.items():
            jobs.append(partial(self.model.save, folder / "faces" / f"{name}.png", face))
        for name, figure in self.figures.items():
            jobs.append(partial(_write_figure, folder / f"{name}.png", figure))
        # Half the threads are waiting for the server or the disk.
        list(map_ahead(lambda job: job(), jobs, 2 * CORES))
        if self.axis:
            save_axis(self.model, self.axis, folder / "axis.json")
        (folder / "summary.txt").write_text(f"{self}\n", "utf-8")


def who(record: Record) -> Row:
    """Return the columns that say whose result a row is."""
    return {"participant": record.header.participant, "run": record.header.run}


def about(record: Record) -> Row:
    return who(record) | {"trials": len(record.entries), "complete": record.complete}


def title(record: Record) -> str:
    header = record.header
    return header.participant + (f", run {header.run}" if header.run > 1 else "")


def by_participant(results: Iterable[tuple[Record, T]]) -> dict[str, list[T]]:
    """Gather the results of each one's runs: someone who ran twice is still one of the group."""
    gathered = defaultdict(list)
    for record, result in results:
        gathered[record.header.participant].append(result)
    return gathered


def participant_means(results: Iterable[tuple[Record, ArrayLike]]) -> Floats:
    """Return a row for each participant: the mean of their runs' results."""
    return np.array([np.mean(np.array(own), axis=0) for own in by_participant(results).values()])


def correlation(first: Floats, second: Floats) -> float | None:
    """Return Pearson's r, or None where there is too little variation to have one."""
    if len(first) < 3 or not (np.ptp(first) and np.ptp(second)):
        return None
    return float(np.corrcoef(first, second)[0, 1])


def shown(value: float | None, form: str = ".2f") -> str:
    return "unknown" if value is None else format(value, form)


def _listed(path: Path) -> list[str]:
    """Return the files that an earlier analysis wrote."""
    if not path.exists():
        return []
    with _FORMAT.reading(path, path.read_bytes()) as facts:
        if not all(map(_RESULT.fullmatch, facts["files"])):
            raise InvalidInputError("it names a file that no analysis writes")
        return list(facts["files"])


def _write_tables(folder: Path, tables: dict[str, list[Row]]) -> None:
    for name, rows in tables.items():
        if rows:
            columns = list(dict.fromkeys(chain.from_iterable(rows)))
            cells = (map(_cell, map(row.get, columns)) for row in rows)
            write_table(folder / f"{name}.csv", columns, cells)


def _write_figure(path: Path, figure: Image.Image) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(png.encode(np.asarray(figure)))


def _cell(value: object) -> object:
    if isinstance(value, (bool, np.bool_)):
        return "TRUE" if value else "FALSE"  # as R, pandas and spreadsheets all read them
    return float(f"{value:.9g}") if isinstance(value, float) else value
