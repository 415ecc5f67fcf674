"""The conventions that all commands share."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import colorhist as ch
from cli_support import AWKWARD_NAMES, BLUE, RED, stripes
from internals import COMMANDS, outputs, progress

pytestmark = pytest.mark.usefixtures("cli")
pytest_plugins = ["cli_support"]

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files and signals")


def test_version_names_the_simd_level(cli, level):
    assert cli("--version").out == f"colorhist {ch.__version__} (SIMD: {level})\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_help_lists_each_command_and_gives_an_example(cli, command):
    assert re.search(rf"^  {command} +\w", cli("--help").out, re.MULTILINE)
    assert re.search(rf"Example.*:\n +colorhist {command} ", cli(command, "--help").out)


@pytest.mark.parametrize("words", [[], *([command] for command in COMMANDS)], ids=str)
def test_a_bare_command_shows_its_help_as_a_mistake(cli, words):
    result = cli(*words, status=2)
    assert (result.out, result.err) == ("", cli(*words, "--help").out)


@pytest.mark.parametrize(
    "arguments",
    [
        ["paint"],
        ["palette", "a.png", "-n", "0"],
        ["palette", "-\x1b[31m.png"],
        ["quantize", "a", "b", "\x1b[31m"],
    ],
)
def test_a_wrong_command_line_gives_status_2(cli, arguments):
    result = cli(*arguments, status=2)
    assert result.out == ""
    assert "Usage:" in result.err
    assert "\x1b" not in result.err


def test_a_named_file_that_fails_fails_the_command_but_not_the_others(cli):
    Path("bad.jpg").write_text("no image")
    result = cli("palette", "bad.jpg", stripes("red.png", RED), "gone.jpg", "--json", status=1)
    assert [entry["id"] for entry in result.json] == ["red.png"]
    bad, gone = result.err.splitlines()
    assert bad.startswith("Error: 'bad.jpg': it is not an image")
    assert gone == "Error: 'gone.jpg': no such file or folder"


def test_a_bad_file_in_a_folder_is_named_and_skipped(cli):
    stripes("shop/red.png", RED)
    clear = stripes("shop/clear.png", (0, 0, 0, 0))
    result = cli("palette", "shop")
    assert len(result.rows) == 1
    assert result.err.startswith(f"Skipped {os.path.normpath(clear)!r}: ")


def test_a_folder_with_nothing_usable_fails(cli):
    os.mkdir("shop")
    assert "holds no images" in cli("palette", "shop", status=1).err
    Path("shop/a.jpg").touch()
    assert "none of the folder's images" in cli("palette", "shop", status=1).err


def test_stdin_is_not_waited_for_at_a_terminal(cli):
    assert "nothing is piped in" in cli("palette", "-", status=2).err


@pytest.mark.parametrize("terminal", [False, True])
@pytest.mark.parametrize("name", AWKWARD_NAMES, ids=ascii)
def test_names_stay_text(cli, monkeypatch, name, terminal):
    monkeypatch.setenv("NO_COLOR", "1")
    stripes(name, RED)
    stripes("plain.png", RED)
    result = cli("compare", name, "plain.png", name + ".gone", terminal=terminal, status=1)
    assert len(result.out.splitlines()) == 1 + terminal
    assert len(result.err.splitlines()) == 1
    assert re.sub("[\t\n]", "", result.out + result.err).isprintable()
    assert name in result.out or not name.isprintable()
    assert cli("palette", name, "--json").json[0]["id"] == name


def test_color_is_for_terminals_and_obeys_no_color(cli, monkeypatch):
    name = stripes("[red]x.png", RED)
    shown = cli("palette", name, terminal=True).out
    assert "\x1b[48;2;204;0;0m" in shown
    assert name in shown
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert cli("palette", name).rows == [["#cc0000", "1.0000", "red", name]]
    monkeypatch.setenv("NO_COLOR", "1")
    assert cli("palette", name, terminal=True).out == f"{name}\n#cc0000 100.0%  red\n"


def test_progress_goes_to_a_terminals_stderr_only(cli, monkeypatch):
    monkeypatch.setattr(progress, "_PATIENCE", 0)
    stripes("shop/a.png", RED)
    stripes("shop/b.png", BLUE)
    Path("shop/[red]smile.png").touch()
    shown, piped = (cli("compare", "shop", "--json", terminal=t) for t in (True, False))
    assert "3/3" in shown.err
    assert "[red]smile.png" in shown.err
    assert len(piped.err.splitlines()) == 1
    assert shown.json == piped.json


def test_a_failed_write_leaves_the_old_file_and_no_other(cli, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    Path("old.csv").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    result = cli("palette", stripes("a.png", RED), "-o", "old.csv", status=1)
    assert result.err == "Error: cannot write 'old.csv': no space left on device\n"
    assert Path("old.csv").read_text() == "old"
    assert sorted(os.listdir()) == ["a.png", "old.csv"]


def test_no_result_leaves_the_old_file(cli):
    Path("old.csv").write_text("old")
    cli("palette", "gone.png", "-o", "old.csv", status=1)
    assert Path("old.csv").read_text() == "old"


@pytest.mark.parametrize(
    ("output", "reason"),
    [("no/such.csv", "does not exist"), (".", "a folder"), ("b.png", "overwrite an image")],
)
def test_a_bad_place_for_output_is_refused(cli, output, reason):
    stripes("b.png", BLUE)
    assert reason in cli("palette", stripes("a.png", RED), "--json", "-o", output, status=2).err


@posix
def test_saving_keeps_links_and_modes():
    Path("real.txt").touch(0o600)
    os.symlink("real.txt", "link.txt")
    outputs.save("link.txt", "é")
    assert Path("link.txt").is_symlink()
    assert Path("real.txt").read_bytes() == "é".encode()
    assert os.stat("real.txt").st_mode & 0o777 == 0o600


def test_a_pipe_carries_any_name(cli):
    with cli.spawn("palette", stripes("é 猫.png", RED), "犬.png") as process:
        out, err = process.communicate(timeout=60)
    assert "é 猫.png" in out.decode()
    assert "犬.png" in err.decode()


def test_a_closed_pipe_ends_the_command_quietly(cli):
    reader, writer = os.pipe()
    os.close(reader)
    with cli.spawn("palette", stripes("a.png", RED), stdout=writer) as process:
        os.close(writer)
        assert process.communicate(timeout=60)[1] == b""
    assert process.returncode == 141


@posix
def test_ctrl_c_ends_the_command_cleanly(cli):
    os.mkfifo("slow.png")
    with cli.spawn(
        *("palette", "slow.png", "-o", "out.csv"),
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        with open("slow.png", "wb"):  # returns once the command is reading
            process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60) == (b"", b"\n")
    assert process.returncode == -signal.SIGINT
    assert os.listdir() == ["slow.png"]


def test_a_palette_in_a_pipe_imports_nothing_it_does_not_need():
    script = (
        "import sys, atexit, colorhist; assert 'click' not in sys.modules\n"
        "atexit.register(lambda: print(*sys.modules))\n"
        "from colorhist.cli import main; main()"
    )
    command = [sys.executable, "-c", script, "palette", stripes("é.png", RED)]
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    words = subprocess.check_output(command, env=environment, text=True).split()
    assert words[:4] == ["#cc0000", "1.0000", "red", r"\xe9.png"]
    assert not {"rich", "sqlite3", "platformdirs", "matplotlib", "ot", "dask"} & set(words)


def test_the_manuals_commands_run(cli, photos):
    shutil.copytree(photos[0].parents[1], "examples")
    manual = (Path(__file__).parents[1] / "docs" / "cli.md").read_text("utf-8")
    lines = re.findall(r"^colorhist (.*)", manual, re.MULTILINE)
    assert len(lines) > 10
    for line in lines:
        assert cli(*shlex.split(line)).err == "", line
