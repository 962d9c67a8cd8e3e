"""The commands of docs/evaluation.md run, and print what the page says."""

import re
from pathlib import Path

from eigenloom.server.commands import main
from tests.labelled_photos import lay_out
from tests.manual import ROOT, run_shell, snippets

PAGE = "docs/evaluation.md"


def test_the_commands_run(data, tmp_path, monkeypatch):
    lay_out(tmp_path, data)
    monkeypatch.chdir(tmp_path)
    printed = run_shell("".join(snippets(PAGE, "sh")))
    assert "4-12, by pca" in printed
    assert "by shape" in printed
    assert Path("report.html").read_text("utf-8").count('<h2><span class="number">') == 14


def test_the_example_is_what_evaluate_prints(data, capsys):
    options = re.search(r"ORL faces with `(.*?)`", (ROOT / PAGE).read_text("utf-8"))[1]
    assert main(["evaluate", str(data / "orl"), *options.split()]) == 0
    assert [capsys.readouterr().out] == snippets(PAGE, "text")
