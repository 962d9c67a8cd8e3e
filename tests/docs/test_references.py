import inspect
import re

import pytest

from eigenloom import client
from tests.manual import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_its_file_and_heading(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_reference_names_all_that_the_library_offers(server):
    code = re.findall(r"`[^`\n]+`", (ROOT / "docs/library.md").read_text("utf-8"))
    named = set(re.findall(r"\w+", " ".join(code)))
    offered = {*client.__all__, *vars(server.model("orl"))}
    for kind in client.Server, client.Model, client.Canvas, client.Sweep:
        offered |= dict(inspect.getmembers(kind)).keys()
    assert {name for name in offered if not name.startswith("_")} - named == set()
