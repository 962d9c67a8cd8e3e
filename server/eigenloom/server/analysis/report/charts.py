"""Charts as SVG."""

import io
import warnings
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter, PercentFormatter

from eigenloom.server.analysis.report.content import Chart, Panel

# Okabe and Ito's colours, which stay apart in every kind of colour blindness.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")

_INK, _QUIET, _RULE = "#1d2127", "#5b636e", "#e4e6ea"
_MOST_MARKED = 12
_LONGEST_LINE = 24
_STYLE: dict[Any, Any] = {
    "font.sans-serif": ["Inter", "Segoe UI", "Helvetica Neue", "Arial", "DejaVu Sans"],
    "font.size": 9.5,
    "svg.fonttype": "none",  # the browser sets the text, in any script
    "svg.hashsalt": "eigenloom",  # the same faces give the same file
    "text.parse_math": False,  # a label may hold a dollar sign
    "text.color": _INK,
    "axes.labelcolor": _QUIET,
    "axes.edgecolor": _QUIET,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "xtick.color": _QUIET,
    "ytick.color": _QUIET,
    "ytick.left": False,
}


def svg_of(chart: Chart) -> bytes:
    buffer = io.BytesIO()
    with (
        mpl.rc_context({**mpl.rcParamsDefault, "backend": "svg", **_STYLE}),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure((9, 3.4), layout="constrained")
        grid = figure.subplots(1, len(chart.panels), squeeze=False, gridspec_kw={"wspace": 0.06})
        for axes, panel in zip(grid[0], chart.panels, strict=True):
            _draw(axes, panel, 26 if any(map(_has_legend, chart.panels)) else 10)
        # `savefig` would lay the figure out and draw it twice.
        canvas, metadata = FigureCanvasSVG(figure), {"Date": None, "Creator": None}
        canvas.print_svg(buffer, metadata=metadata)  # type: ignore[no-untyped-call,unused-ignore]
    return buffer.getvalue()


def _has_legend(panel: Panel) -> bool:
    return any(series.name for series in panel.series)


def _draw(axes: Axes, panel: Panel, title_gap: int) -> None:
    if panel.level is not None:
        axes.axhline(panel.level, color=_QUIET, linewidth=0.9, linestyle=(0, (4, 3)))
    keys = []
    for index, (series, colour) in enumerate(zip(panel.series, _COLOURS, strict=False)):
        x = np.array(series.x, float)
        mean, low, high = np.transpose([(y.mean, y.low, y.high) for y in series.y])
        if panel.ticks:
            x += 0.08 * (index - (len(panel.series) - 1) / 2)
            axes.vlines(x, low, high, color=colour, alpha=0.45, linewidth=1.8)
        else:
            axes.fill_between(x, low, high, color=colour, alpha=0.14, linewidth=0)
        marker = "o" if len(x) <= _MOST_MARKED else None
        axes.plot(x, mean, color=colour, linewidth=1.8 * panel.joined, marker=marker, markersize=5)
        keys.append(Line2D([], [], color=colour, linewidth=0, marker="o"))
    plain = FuncFormatter(lambda value, _: f"{value:,.12g}")
    for wanted, scale, axis in (
        (panel.log_x, axes.set_xscale, axes.xaxis),
        (panel.log_y, axes.set_yscale, axes.yaxis),
    ):
        if wanted:
            scale("log")
            axis.set_major_formatter(plain)
            axis.set_minor_formatter(NullFormatter())
    if panel.log_x:
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
    if panel.percent:
        axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    if panel.percent_x:
        axes.xaxis.set_major_formatter(PercentFormatter(1, 0))
    if panel.ticks:
        axes.set_xticks(range(len(panel.ticks)), [_short(tick) for tick in panel.ticks])
        axes.set_xlim(-0.5, len(panel.ticks) - 0.5)
    axes.grid(axis="y", color=_RULE)
    axes.set_axisbelow(True)
    axes.set_xlabel(panel.x_label)
    axes.set_title(panel.title, loc="left", fontsize=10, weight="bold", pad=title_gap)
    if _has_legend(panel):
        # A legend drops a name that starts with an underscore.
        names = [f" {_short(series.name)}" for series in panel.series]
        axes.legend(
            keys,
            names,
            loc="lower left",
            bbox_to_anchor=(0, 1),
            ncols=len(names),
            frameon=False,
            borderaxespad=0.3,
            borderpad=0,
            handlelength=1,
            handletextpad=0.3,
            columnspacing=1.2,
        )


def _short(text: str) -> str:
    """Fit a label to a chart, without the control characters that XML forbids."""
    text = "".join(filter(str.isprintable, text))
    return text if len(text) <= _LONGEST_LINE else f"{text[: _LONGEST_LINE - 1]}…"
