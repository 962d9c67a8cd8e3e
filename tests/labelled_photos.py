"""A reader's folder, for the manual's pages on the analyses."""

import csv
import shutil


def lay_out(folder, data):
    """Make photos/ of 16 London faces, people.csv with their labels, and face.jpg."""
    london = data / "london"
    header, *people = csv.reader((london / "london_info.csv").read_text("utf-8").splitlines())
    with (folder / "people.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *people[:16]])
    (folder / "photos").mkdir()
    for person, *_ in people[:16]:
        for path in (london / "neutral_front").glob(f"{person}_03.*"):
            shutil.copyfile(path, folder / "photos" / path.name)
    for suffix in (".jpg", ".tem"):
        shutil.copyfile(london / f"neutral_front/001_03{suffix}", folder / f"face{suffix}")
