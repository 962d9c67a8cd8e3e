import re
import subprocess
import sys

import pytest

from eigenloom.client.commands import main as client_main
from eigenloom.console import COMMANDS
from eigenloom.server.commands import main as server_main

PROGRAMS = {"eigenloom": client_main, "eigenloom-server": server_main}


@pytest.mark.parametrize("program", PROGRAMS)
def test_help_describes_every_command(program, capsys):
    with pytest.raises(SystemExit, match="0"):
        PROGRAMS[program](["--help"])
    listed = re.findall(r"^    (\w+)\s+[A-Z]", capsys.readouterr().out, re.MULTILINE)
    assert tuple(listed) == COMMANDS[program]


@pytest.mark.parametrize(
    ("program", "command", "other"),
    [("eigenloom", "train", "eigenloom-server"), ("eigenloom-server", "view", "eigenloom")],
)
def test_a_command_of_the_other_program_is_pointed_to(program, command, other, capsys):
    with pytest.raises(SystemExit, match="2"):
        PROGRAMS[program]([command, "photos"])
    (message,) = capsys.readouterr().err.splitlines()
    assert message.endswith(f"Run: {other} {command}")


@pytest.mark.parametrize(
    ("program", "line", "has_commas"),
    [
        ("eigenloom", "stimuli axis age -o set --sd -2,0,2", True),
        ("eigenloom", "stimuli axis age -o set --sd 1, 2", True),
        ("eigenloom-server", "train photos --variance 0,95", True),
        ("eigenloom-server", "train photos --components 1,000", True),
        ("eigenloom", "stimuli axis age -o set --sd", False),
        ("eigenloom", "stimuli axis age --background 10,20,30 -o", False),
        ("eigenloom", "stimuli axis age -o set --only 1,3 --steps 2.5", False),
    ],
)
def test_a_comma_among_numbers_is_named_as_the_fault(program, line, has_commas, capsys):
    with pytest.raises(SystemExit, match="2"):
        PROGRAMS[program](line.split())
    assert ("without commas" in capsys.readouterr().err) == has_commas


def test_a_tilde_in_the_state_folder_is_the_home_folder(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    monkeypatch.setenv("EIGENLOOM_STATE", "~/state")
    monkeypatch.chdir(tmp_path)
    server_main(["token", "add", "ada", "--plain"])
    assert (tmp_path / "home/state/tokens.json").exists()


def test_listing_tokens_loads_no_other_command_and_no_large_library(tmp_path):
    tokens = str(tmp_path / "tokens.json")
    server_main(["token", "add", "ada", "--plain", "--tokens", tokens])
    code = "import sys, eigenloom.server.commands as c; c.main(); print(*sys.modules)"
    command = [sys.executable, "-c", code, "token", "list", "--tokens", tokens]
    printed = set(subprocess.check_output(command, text=True).split())
    assert {"ada", "eigenloom.server.commands.token"} <= printed
    assert not printed & {"eigenloom.server.commands.train", "numpy", "cryptography", "grpc"}
