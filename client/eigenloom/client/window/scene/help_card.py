"""The card that lists the keys."""

from collections.abc import Iterator

from eigenloom.client.graphics import theme
from eigenloom.client.graphics.box import Box
from eigenloom.client.window.controller import Controller
from eigenloom.client.window.layout import Layout
from eigenloom.client.window.scene.readings import keys_text
from eigenloom.client.window.state.interaction import Control
from eigenloom.client.window.widgets import Paragraph, Plate, Text, Veil, Widget

_HELP = (
    (
        "Faces",
        ("F", "Face by number or name"),
        ("E", "Eigenvector by number"),
        ("↑  ↓", "Step through either"),
        ("S", "Subset of eigenvectors"),
        ("A", "Average face"),
        ("R", "Random face"),
        ("M", "Another model"),
        ("P", "The paper's figures"),
        ("Drop a PNG", "Restore its weights"),
        ("Drop a photo", "Reconstruct and recognise it"),
    ),
    (
        "Sliders",
        ("←  →  wheel", "Move by 0.1 SD"),
        ("Shift", "Ten times finer"),
        ("↑  ↓", "Previous, next slider"),
        ("Enter, digits", "Type a value: 12 or 2 sd"),
        ("Delete", "Put one slider back"),
        ("Ctrl+R", "Reset them all"),
        ("Page Up, Down", "Further sliders"),
        ("U", "Weights or SD"),
        ("Ctrl+Z, Ctrl+Y", "Undo, redo"),
        ("F2–F7, N", "Axes, morph, map and more"),
    ),
    (
        "Canvases",
        ("Click, Ctrl+1–5", "Work on a canvas"),
        ("Shift+click", "Check several"),
        ("L", "Live updating on or off"),
        ("D", "Display the sliders' face"),
        ("T", "Natural or stretch tone"),
        ("V", "Full, 16 levels, monochrome"),
        ("Drag", "Pan, in monochrome"),
        ("Ctrl+S", "Save those checked"),
        ("Ctrl+Shift+S", "Save all as one picture"),
        ("Ctrl+Q", "Quit"),
    ),
)


def widgets(controller: Controller, layout: Layout) -> Iterator[Widget]:
    model, px = controller.state.model, layout.px
    card = layout.window.centred(px(960), px(476 if model.credit else 436))
    inside = card.inset(px(32), px(28))
    yield Veil(layout.window, control=Control("help"))
    yield Plate(card, theme.BAR, 12, theme.TRACK)
    line = inside._replace(height=px(24))
    yield Text(line, "Eigenloom", theme.TEXT, theme.HEADING)
    yield Text(line, "F1 or ? opens this, and Esc closes it", theme.FAINT, theme.BODY, "right")
    summary = "A face is a weighted sum of eigenvectors. Choose one, then move its weights."
    yield Text(line._replace(y=line.bottom), summary, theme.QUIET)
    columns = line._replace(y=line.y + px(66)).columns(len(_HELP), px(20))
    for column, (title, *rows) in zip(columns, _HELP, strict=True):
        yield Text(column, str(title), theme.TEXT, theme.STRONG)
        for n, row in enumerate(rows, 1):
            keys = column._replace(y=column.y + n * px(24), width=px(108))
            yield Text(keys, keys_text(row[0]), theme.ACCENT)
            yield Text(keys._replace(x=keys.right, width=column.right - keys.right), row[1])
    foot = Box(inside.x, inside.y + px(346), inside.width, px(1))
    yield Plate(foot, theme.CONTROL)
    facts = (
        f"{model.name} · {model.method} · {model.shape[1]} × {model.shape[0]} "
        f"{'colour' if len(model.shape) == 3 else 'grey'} · {model.rank:,} eigenvectors · "
        f"hash {model.hash[:12]}"
    )
    yield Text(foot._replace(y=foot.y + px(14), height=px(20)), facts, theme.QUIET)
    yield Paragraph(foot._replace(y=foot.y + px(36), height=3 * px(17)), model.credit)
