import sys
from types import SimpleNamespace

import pytest

from eigenloom import progress


@pytest.mark.parametrize(("quiet_steps", "first_shown"), [(1, "1/5"), (2, "2/5"), (9, None)])
def test_every_step_passes_and_a_late_bar_counts_those_before_it(
    monkeypatch, capsys, quiet_steps, first_shown
):
    taken = []
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: len(taken)))
    monkeypatch.setattr(progress, "_QUIET_SECONDS", quiet_steps)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    taken.extend(progress.progress("abcde", "Spelling", 5, "letters"))
    shown = capsys.readouterr().err
    assert taken == [*"abcde"]
    assert first_shown in shown.split("\r")[1] if first_shown else not shown
