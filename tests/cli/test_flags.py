"""No flag loses anything: neither another flag's value, nor a file that was there before."""

import click
import pytest

import arena
from arena.api.runs import report
from arena.cli import main
from tests.helpers import command

ONE_VALUE = [
    (name, flag.opts[0])
    for name, command in main.commands.items()
    for flag in command.params
    if isinstance(flag, click.Option) and not flag.is_flag and not flag.multiple
]


def resolve(*words):
    return main.resolve_command(click.Context(main), list(words))


@pytest.mark.parametrize(("command", "flag"), ONE_VALUE)
def test_a_flag_that_takes_one_value_is_refused_a_second(command, flag):
    with pytest.raises(click.UsageError, match=f"{flag} is given 2 times"):
        resolve(command, flag, "1", "word", f"{flag}=2")


def test_a_flag_that_gathers_values_may_be_repeated():
    words = ["c.yaml", "--replay", "a", "--replay", "b", "--json", "--json"]
    assert resolve("run", *words)[2] == words


@pytest.mark.slow
def test_a_second_anchor_is_bad_input(write):
    games = write("games.csv", "first,second,result\na,b,draw")
    done = command("rate", games, "--anchor", "a=0", "--anchor", "b=100")
    assert (done.returncode, "--anchor is given 2 times" in done.stderr) == (2, True)


@pytest.fixture(params=["moves", "svg"])
def export(request, tmp_path, interpreted):
    if request.param == "svg":
        return lambda path: arena.analyze("tic-tac-toe", "XOX/O.X/..O", svg=path)
    arena.match("tic-tac-toe", "greedy", "random", games=2, out=tmp_path / "run", workers=1)
    return lambda path: report(tmp_path / "run", path)


@pytest.mark.slow
@pytest.mark.parametrize("text", ["Chapter 1", "game_id,ply\n", "<svg></svg>\n"])
def test_an_export_leaves_someone_elses_file_alone(export, tmp_path, text):
    (path := tmp_path / "mine").write_text(text)
    with pytest.raises(arena.InputError, match="left alone"):
        export(path)
    assert path.read_text() == text


@pytest.mark.slow
def test_an_export_replaces_an_earlier_one_unless_that_has_been_added_to(export, tmp_path):
    (path := tmp_path / "again").touch()
    export(path)
    first = path.read_bytes()
    export(path)
    assert path.read_bytes() == first != b""
    path.write_bytes(first + b"my note\n")
    with pytest.raises(arena.InputError, match="left alone"):
        export(path)
