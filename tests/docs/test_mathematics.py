"""The tables from the two sources to the product lead somewhere."""

import re
import shlex
from pathlib import Path

from eigenloom.client import connect
from eigenloom.client.commands import main
from eigenloom.server.analysis.report.sections import IN_ORDER
from eigenloom.server.commands import main as server_main
from tests.labelled_photos import lay_out
from tests.manual import ROOT
from tests.servers import ServerProcess

TEXT = (ROOT / "docs/mathematics.md").read_text("utf-8")
TABLES = TEXT.partition("## The two sources")[2].partition("## The two methods")[0]
# These run until they are stopped. The window's and the server's own tests start them.
ENDLESS = {"view", "demo", "serve"}


def test_every_file_that_is_named_exists():
    files = re.findall(r"\[([\w.]+)\]\(\.\./(.*?)\)", TABLES)
    assert len(files) > 50
    assert [path for name, path in files if not (ROOT / path).is_file()] == []
    assert [path for name, path in files if Path(path).name != name] == []


def test_every_equation_figure_and_step_has_a_row():
    parts = " ".join(re.findall(r"^\| (.*?) \|", TABLES, re.MULTILINE)).lower()
    for number in range(1, 6):
        assert f"equation {number}," in parts
        assert f"figure {number}" in parts
    assert set(re.findall(r"\b(\d)\. ", parts)) == set("12345678")


def test_a_row_gives_the_number_of_the_section_whose_file_it_names():
    numbers = {each.__name__.rpartition(".")[2]: str(at) for at, each in enumerate(IN_ORDER, 1)}
    for row in TABLES.splitlines():
        for section in re.findall(r"/sections/(\w+)\.py", row):
            said = re.search(r"[Rr]eports? (\d+)(?: and (\d+))?", row)
            assert numbers[section] in said.groups(), row


def test_every_command_and_call_runs(data, tmp_path, monkeypatch):
    lay_out(tmp_path, data)
    monkeypatch.chdir(tmp_path)
    assert server_main(["train", "photos", "--labels=people.csv", "-o", "served.safetensors"]) == 0
    programs = {"eigenloom": main, "eigenloom-server": server_main}
    with ServerProcess("served.safetensors") as process, connect(process.address) as server:
        monkeypatch.setenv("EIGENLOOM_SERVER", process.address)
        for line in re.findall(r"`(eigenloom.*?)`", TABLES):
            program, *words = shlex.split(line)
            assert words[0] in ENDLESS or programs[program](words) == 0, line
        for call in re.findall(r"`(model\..*?)`", TABLES):
            assert eval(call, {"model": server.model()}) is not None, call
