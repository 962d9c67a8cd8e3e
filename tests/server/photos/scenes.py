"""London's photographs turned, shrunk and saved again, with where their pupils then are."""

import io
import shutil

import numpy as np
from PIL import Image


def copy_london(data, kind, count, folder):
    """Fill a folder with the first photographs of a kind, and any .tem files of theirs."""
    folder.mkdir(exist_ok=True)
    for path in sorted((data / "london" / kind).glob("*.jpg"))[:count]:
        for each in path.parent.glob(f"{path.stem}.*"):
            shutil.copyfile(each, folder / each.name)
    return folder


def saved(image, kind="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **({"compress_level": 1} if kind == "PNG" else {}), **options)
    return buffer.getvalue()


def template(path):
    """The (189, 2) points of the .tem beside a photograph. The first two are the pupils."""
    return np.loadtxt(path.with_suffix(".tem"), skiprows=1, max_rows=189)


def tem(points):
    return "\n".join([str(len(points)), *(f"{x} {y}" for x, y in points)]).encode()


def as_taken(path):
    return path.read_bytes(), template(path)[:2]


def tilted(path, degrees):
    image = Image.open(path)
    centre = np.array(image.size) / 2
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    pupils = (template(path)[:2] - centre) @ np.array([[cos, -sin], [sin, cos]]) + centre
    turned = image.rotate(degrees, Image.Resampling.BILINEAR, fillcolor="silver")
    return saved(turned, "JPEG", quality=90), pupils


def far_away(path):
    """The head is a small part of a large frame, and off its centre."""
    frame = Image.new("RGB", (3000, 2000), "gray")
    frame.paste(Image.open(path).resize((900, 900)), (1900, 250))
    return saved(frame, "JPEG", quality=90), template(path)[:2] * 900 / 1350 + (1900, 250)


def eye_error(found, pupils):
    """The mean distance of the found pupils from the true ones, as a share of the eye distance."""
    return float(
        np.linalg.norm(found - pupils, axis=1).mean() / np.linalg.norm(np.diff(pupils, axis=0))
    )


def difference(first, second):
    """The mean difference of two pictures, in levels."""
    return np.abs(np.asarray(first, float) - np.asarray(second, float)).mean()
