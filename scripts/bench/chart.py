"""The chart of a gesture's bytes."""

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from scripts.bench.cases import CASES
from scripts.bench.traffic import WHOLE_GESTURE


def draw_chart(rows, path):
    figure = Figure(figsize=(10, 2.7), layout="constrained")
    figure.suptitle("Bytes for a 1.5 s drag and the picture at rest (log scale)", x=0.01, ha="left")
    for case, axes in zip(CASES, figure.subplots(1, len(CASES)), strict=True):
        found = [row for row in rows if row.measure == WHOLE_GESTURE and row.case is case]
        if not found:
            raise SystemExit("The chart needs the part `traffic`.")
        sizes = {"Eigenloom": found[0].ours} | {row.peer_name: row.peer for row in found}
        names = sorted(sizes, key=sizes.get, reverse=True)
        colours = ["#2f6fde" if name == "Eigenloom" else "#b4b8bf" for name in names]
        bars = axes.barh(names, [sizes[name] for name in names], color=colours, log=True)
        axes.bar_label(bars, fmt=EngFormatter("B", places=1), padding=3, fontsize=9)
        axes.set(title=str(case), xlim=(1e3, 5e9), xticks=[])
        axes.tick_params(which="both", length=0)
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.savefig(path, dpi=130)
