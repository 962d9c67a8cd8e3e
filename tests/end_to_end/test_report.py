import base64
import csv
import shutil
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

from eigenloom.server.commands import main

ODD_LABEL = "_<b>$x^$ & 性"
ODD_GROUP = "=<script>a</script>"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed(path.read_text(encoding="utf-8"))
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data

    def embedded(self, kind):
        wanted = [each for each in self.addresses if each.startswith(f"data:{kind}")]
        return [base64.b64decode(each.partition(",")[2]) for each in wanted]


def rows_of(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


@pytest.fixture(scope="module")
def labelled(data, tmp_path_factory):
    """A report on 16 aligned London faces in colour, whose label is awkward text."""
    folder = tmp_path_factory.mktemp("report")
    (folder / "photos").mkdir()
    people = rows_of(data / "london/london_info.csv")
    lines = [f"face,{ODD_LABEL}"]
    for sex, group in (("female", "female"), ("male", ODD_GROUP)):
        for person in [each for each in people if each["face_gender"] == sex][:8]:
            lines.append(f"{person['face_id']}_03,{group}")
            for path in (data / "london/neutral_front").glob(f"{person['face_id']}_03.*"):
                shutil.copyfile(path, folder / "photos" / path.name)
    (folder / "labels.csv").write_text("\n".join(lines), encoding="utf-8")
    places = [folder / "photos", "--labels", folder / "labels.csv", "-o", folder / "report.html"]
    assert main(["report", *map(str, places), "--size=40x60", "--colour", "--splits=5"]) == 0
    return folder / "report.html"


def test_the_page_needs_no_other_file_and_holds_the_same_tables_as_its_folder(labelled):
    page = Page(labelled)
    assert all(address.startswith(("data:", "#")) for address in page.addresses)
    tables = [path.read_bytes() for path in labelled.with_suffix(".tables").iterdir()]
    assert len(tables) == 13
    assert sorted(page.embedded("text/csv")) == sorted(tables)
    assert page.text.count("5 splits, seed 0.") == 13


def test_labels_stay_text_in_the_page_its_charts_and_its_tables(labelled):
    page = Page(labelled)
    assert f"{ODD_LABEL} ({ODD_GROUP} or female)" in page.text
    assert "script" not in page.tags
    charts = ["".join(ElementTree.fromstring(svg).itertext()) for svg in page.embedded("image/svg")]
    assert sum(ODD_LABEL in chart for chart in charts) == 2
    rows = rows_of(labelled.with_suffix(".tables") / "other-race.csv")
    assert {row["Learned mostly"] for row in rows} == {"female", f"'{ODD_GROUP}"}


def test_the_sentence_on_alignment_gives_the_figures_of_its_table(labelled):
    aligned, raw = (
        float(row["RMSE"]) for row in rows_of(labelled.with_suffix(".tables") / "alignment.csv")
    )
    assert 5 < aligned < raw < 60
    assert f"the RMSE is {aligned:.1f} (" in Page(labelled).text


def test_sections_without_their_labels_say_what_they_need(data, tmp_path):
    for person in ("s1", "s2", "s3"):
        shutil.copytree(
            data / "orl" / person, tmp_path / "orl" / person, copy_function=shutil.copyfile
        )
    stale = tmp_path / "orl.tables/other-race.csv"
    stale.parent.mkdir()
    stale.write_bytes(b"from an earlier report")
    options = ["--align=none", "--size=23x28", "--splits=5", "-o", str(tmp_path / "orl.html")]
    assert main(["report", str(tmp_path / "orl"), *options]) == 0
    text = Page(tmp_path / "orl.html").text
    assert text.count("--labels") == 4
    assert "Leave out --align none" in text
    assert "Persons are too few to hold out" in text
    assert "the right one of 3 persons" in text
    assert not stale.exists()


@pytest.mark.parametrize(
    ("name", "option", "said"),
    [
        ("labels.csv", "--seed=0", "ends in .html"),
        ("a.html", "--method=shape", "never shape"),
        ("a.html", "--splits=1", "from 5 to"),
        ("a.html", "--seed=0", "at least 12 different faces, and was given 10"),
    ],
)
def test_what_cannot_be_done_is_refused_in_a_line(data, tmp_path, capsys, name, option, said):
    source, output = str(data / "orl/s1"), str(tmp_path / name)
    assert main(["report", source, "--align=none", "-o", output, option]) == 1
    assert said in capsys.readouterr().err.splitlines()[-1]
    assert not list(tmp_path.iterdir())
