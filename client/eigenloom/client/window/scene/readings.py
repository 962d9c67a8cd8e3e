"""Numbers and keys as the window words them."""

import sys


def weight_text(value: float) -> str:
    """Return at most six characters, whatever the size of `value`."""
    size = abs(value)
    if size >= 99_999.5:
        text = f"{value:.0e}".replace("e+0", "e").replace("e+", "e")
    elif size < 0.005:
        text = "0.00" if value else "0"
    else:
        text = f"{value:.{2 if size < 9.995 else 1 if size < 99.95 else 0}f}"
    return text.replace("-", "−")


def sd_text(sd: float) -> str:
    return "0.00" if abs(sd) < 0.005 else ("+" if sd > 0 else "") + weight_text(sd)


def rate_text(bytes_per_s: float) -> str:
    for unit, size in (("MB", 1e6), ("kB", 1e3)):
        if bytes_per_s >= size * 0.9995:
            return f"{bytes_per_s / size:.3g} {unit}/s"
    return f"{bytes_per_s:.0f} B/s"


def round_trip_text(seconds: float | None) -> str:
    if seconds is None:
        return "Round trip –"
    return f"Round trip {seconds * 1000:.{1 if seconds < 0.01 else 0}f} ms"


def clipped_text(share: float) -> str:
    if not share:
        return "No clipping"
    return "<0.1% clipped" if share < 0.001 else f"{share:.1%} clipped"


def keys_text(text: str) -> str:
    """Name the keys in `text` as this system does."""
    return text.replace("Ctrl+", "Cmd+") if sys.platform == "darwin" else text
