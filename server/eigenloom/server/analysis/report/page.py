"""The report as one HTML file, with its tables beside it as CSV."""

import base64
import io
import re
from collections.abc import Sequence
from dataclasses import astuple
from importlib.metadata import version
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape
from PIL import Image

from eigenloom.arrays import Floats, Pixels
from eigenloom.errors import InvalidInputError
from eigenloom.formats.files import replacing
from eigenloom.formats.tables import write_table
from eigenloom.server.analysis.intervals import Estimate
from eigenloom.server.analysis.report.charts import svg_of
from eigenloom.server.analysis.report.content import Chart, Section, Table
from eigenloom.server.analysis.report.study import Study
from eigenloom.server.space.science.recall import rounded

_LARGEST_PICTURE = (320, 400)


def tables_folder(page: Path) -> Path:
    return page.with_suffix(".tables")


def check_page_name(page: Path) -> None:
    """Refuse a name that would overwrite another kind of file, before any work is done."""
    if page.is_dir() or page.suffix.lower() not in (".html", ".htm"):
        raise InvalidInputError(f"{page} cannot be the report. Give a file that ends in .html.")


def write_report(page: Path, study: Study, sections: Sequence[Section]) -> None:
    downloads = {}
    for section in sections:
        path = tables_folder(page) / f"{section.key}.csv"
        if section.result.table:
            write_table(path, *_flat(section.result.table))
            downloads[section.key] = _address("text/csv", path.read_bytes())
        else:
            path.unlink(missing_ok=True)  # an earlier report's table would pass for this one's
    environment = Environment(
        loader=PackageLoader("eigenloom.server.analysis.report", "template"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        typeset=_typeset,
        with_options=_with_options,
        jpeg=_jpeg,
        svg=lambda chart: _address("image/svg+xml", svg_of(chart)),
        shown=_shown,
        breakable=_breakable,
    )
    environment.tests.update(
        chart=lambda item: isinstance(item, Chart), estimate=lambda item: isinstance(item, Estimate)
    )
    text = environment.get_template("page.html").render(
        name=study.options.photos.resolve().name,
        study=study,
        sections=sections,
        downloads=downloads,
        version=version("eigenloom"),
    )
    with replacing(page, private=True) as partial:
        partial.write_text(text, encoding="utf-8", errors="replace", newline="\n")


def _flat(table: Table) -> tuple[list[str], list[list[object]]]:
    """Give each estimate three columns: its mean, and the two ends of its interval."""
    wide = [
        any(isinstance(cell, Estimate) for cell in cells) for cells in zip(*table.rows, strict=True)
    ]
    ends = {False: [""], True: ["", " low", " high"]}
    columns = [
        name + end for name, each in zip(table.columns, wide, strict=True) for end in ends[each]
    ]
    rows: list[list[object]] = [[] for _ in table.rows]
    for flat, row in zip(rows, table.rows, strict=True):
        for cell, each in zip(row, wide, strict=True):
            values = astuple(cell) if isinstance(cell, Estimate) else [cell] * len(ends[each])
            flat += [f"{value:.6g}" if isinstance(value, float) else value for value in values]
    return columns, rows


def _typeset(prose: str) -> str:
    primed = re.sub(r"\bd'(?!\w)", "d\N{PRIME}", prose)
    return primed.replace("'", "\N{RIGHT SINGLE QUOTATION MARK}")


def _with_options(prose: str) -> Markup:
    return Markup(re.sub(r"--[a-z]+", r"<code>\g<0></code>", str(escape(prose))))


def _breakable(name: str) -> Markup:
    """Let a long name wrap at its underscores and slashes, and not in the middle of a word."""
    return Markup(re.sub(r"[_/]", r"\g<0><wbr>", str(escape(name))))


def _shown(cell: str | float | None, spec: str) -> str:
    if cell is None or isinstance(cell, str):
        return cell or "–"
    return format(cell, spec).replace("-", "−")


def _jpeg(picture: Pixels | Floats) -> str:
    image = Image.fromarray(rounded(picture))
    image.thumbnail(_LARGEST_PICTURE, Image.Resampling.LANCZOS)
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=92)
    return _address("image/jpeg", buffer.getvalue())


def _address(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
