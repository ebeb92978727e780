"""What the commands tell a newcomer: the next command to run, and what a result or error means."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

import arena
from arena.core.messages import shell_word
from arena.stats.estimate import Estimate
from tests.helpers import command

FIRST_MOVE = "def choose(position, context):\n    return position.legal_moves()[0]\n"


def said(text):
    return " ".join(str(text).split())


def suggestion(done):
    """The words after `arena` of the command that ends the standard error."""
    program, *words = shlex.split(done.stderr.splitlines()[-1])
    assert program == "arena", done.stderr
    return words


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.slow
def test_pasting_each_suggestion_leads_from_a_match_to_the_game_that_was_lost():
    Path("my agent.py").write_text(FIRST_MOVE)
    match = ["match", "tic-tac-toe", "my agent.py", "minimax", "--workers", "1"]
    done = command(*match, "--games=4")
    assert "Nothing was stored." in done.stderr
    assert suggestion(done) == [*match, "--games", "100"]
    done = command(*suggestion(done))
    assert suggestion(done) == [*match, "--games", "100", "--out", "reports/match-1"]
    done = command(*suggestion(done))
    assert "Nothing was stored." not in done.stderr
    assert suggestion(done) == ["explain", "reports/match-1"]
    done = command(*suggestion(done))
    assert "how many plies (moves by either player) a search must look ahead" in said(done.stdout)
    game_id = re.search(r"Game (\w+):", done.stdout)[1]
    assert suggestion(done) == ["explain", "reports/match-1", "--game", game_id]
    done = command(*suggestion(done))
    assert suggestion(done) == ["serve", "reports/match-1"]
    move, ply = re.search(r"played (\w+) at ply (\d)", done.stdout).groups()
    games = arena.load("reports/match-1").games
    moves = games[games.game_id.str.startswith(game_id)].moves.item().split()
    before = arena.position("tic-tac-toe", " ".join(moves[: int(ply) - 1]))
    assert f"The position before that move: {before.text}" in done.stdout
    analyze = shlex.split(re.search(r"arena (analyze .*)", done.stderr)[1])
    assert arena.position(*analyze[1:]) == before and move in before.legal_moves()
    assert "arena " not in command("report", "reports/match-1", "--json").stderr


@pytest.mark.slow
def test_a_match_of_a_few_lines_of_play_suggests_openings():
    Path("first.py").write_text(FIRST_MOVE)
    Path("two_ways.py").write_text(
        "def choose(position, context):\n"
        "    if len(position.history) < 2:\n"
        "        return context.rng.choice(position.legal_moves()[:2])\n"
        "    return position.legal_moves()[-1]\n"
    )
    match = ["match", "tic-tac-toe", "first.py", "two_ways.py", "--games", "20"]
    done = command(*match)
    assert "are repeats of 4 distinct games" in said(done.stderr)
    assert suggestion(done) == [*match, "--openings", "2"]
    assert "10 openings" in command(*suggestion(done)).stdout
    match = ["match", "connect-four", "first.py", "first.py", "--games", "4"]
    done = command(*match)  # Two plies give only 49 openings, too few for 100 games.
    assert "Every game began from the start." in done.stderr
    assert suggestion(done) == [*match, "--openings", "4"]


@pytest.mark.slow
def test_check_says_which_folder_it_counted_and_suggests_the_run():
    Path("t.yaml").write_text("game: tic-tac-toe\nagents: [greedy, random]\ngames_per_pair: 4\n")
    done = command("check", "t.yaml", "--out", "kept")
    assert suggestion(done) == ["run", "t.yaml", "--out", "kept"]
    assert command(*suggestion(done)).returncode == 0
    elsewhere = f"There is no run in {Path('reports/t')}. If you stored one elsewhere, name it with"
    assert elsewhere in said(command("check", "t.yaml").stdout)
    done = command("check", "t.yaml", "--out", "kept")
    assert "0 are still to play. That goes by the run in kept." in said(done.stdout)
    assert suggestion(done) == ["report", "kept"]


@pytest.mark.slow
def test_a_decided_sprt_says_who_is_stronger_and_check_says_that_it_has_ended():
    Path("t.yaml").write_text(
        "game: tic-tac-toe\nagents: [minimax, random]\ngames_per_pair: 100\n"
        "openings: {plies: 2}\nsprt: {elo0: 0, elo1: 200}\n"
    )
    done = command("run", "t.yaml")
    shown = said(done.stdout)
    assert "tests minimax, which is listed first, against random." in done.stderr
    assert "So minimax is the stronger." in shown
    assert "logistic" not in shown
    assert "has already ended, so no game is left" in said(command("check", "t.yaml").stdout)


@pytest.mark.slow
def test_a_loss_that_verify_finds_leads_to_the_position_before_the_losing_move():
    done = command("verify", "tic-tac-toe", "minimax:depth=1,heuristic=zero")
    line, ply = re.search(r"loss as first: (.*?)\. .*? at ply (\d)", said(done.stdout)).groups()
    assert suggestion(done) == ["analyze", "tic-tac-toe", *line.split()[: int(ply) - 1]]
    assert command(*suggestion(done)).returncode == 0


@pytest.mark.slow
def test_a_suggestion_does_not_repeat_a_key():
    Path("keyed.py").write_text(FIRST_MOVE.replace("context)", "context, api_key)"))
    agent = "python:source=keyed.py,options.api_key=Zx81kQ02mmA7"
    done = command("match", "tic-tac-toe", agent, "random", "--games", "2")
    assert suggestion(done)[0] == "match"
    assert "Zx81kQ02mmA7" not in done.stderr


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="It needs a POSIX shell.")
def test_a_shell_reads_each_quoted_word_as_it_was():
    words = ["a b", "class/*.py", "$HOME", 'say "no"', "it's", "a\\b", "`true`", "tree:[1,2]", ""]
    line = "printf '%s\\n' " + " ".join(map(shell_word, words))
    assert subprocess.check_output(["sh", "-c", line], text=True).splitlines() == words


@pytest.mark.slow
def test_four_wins_in_four_games_are_too_few_for_an_interval_but_the_figures_stay():
    results = arena.match("connect-four", "minimax:depth=4", "random", games=4, out="o", workers=1)
    pages = [Path("o", name).read_text("utf-8") for name in ("report.md", "report.html")]
    for shown in (repr(results), *pages):
        assert "too few games" in shown
        assert not re.search(r"-\d+ to \+\d+", shown)
    assert results.standings.elo_low.iloc[0] < -1000


def test_a_wide_interval_is_vague_only_if_it_cannot_tell_the_side():
    assert Estimate(191, -1802, 2183).is_vague()
    assert Estimate(None, -290, None).is_vague()
    assert not Estimate(512, 192, 1159).is_vague()
    assert not Estimate(0, -100, 100).is_vague()
    assert Estimate(1600, 900, 2300).is_vague(origin=1500)


@pytest.mark.slow
def test_a_long_name_has_one_short_form_in_all_the_tables():
    names = [f"minimax:depth={depth},heuristic=zero,table=false,pruning=false" for depth in (1, 2)]
    shown = repr(arena.match("tic-tac-toe", *names, games=10, workers=1))
    assert set(re.findall(r"\S*…\S*", shown)) == {"…depth=1,…", "…depth=2,…"}


@pytest.mark.slow
def test_verify_says_whether_it_saw_a_random_generator_used():
    def steady(position, context):
        return position.legal_moves()[0]

    def chancy(position, context):
        return context.rng.choice(position.legal_moves())

    always_drawn = "tree:leaves=[[0,0],[0,0]]"
    assert "Arena saw it draw no random number." in arena.verify(always_drawn, steady)._repr_html_()
    assert "It uses a random generator" in arena.verify(always_drawn, chancy)._repr_html_()


@pytest.mark.slow
def test_a_heuristic_given_as_an_agent_is_told_how_to_play():
    Path("h.py").write_text("def evaluate(board, piece):\n    return int(board[0][0] == piece)\n")
    refused = command("match", "tic-tac-toe", "h.py", "random")
    advised = "minimax:depth=4,heuristic=h.py:evaluate,board=array"
    assert refused.returncode == 2 and advised in refused.stderr
    done = command("match", "tic-tac-toe", advised, "random", "--games", "2")
    assert done.returncode == 0 and "Forfeits" not in done.stdout

    def score(board, piece):
        return board[0][0]

    shown = said(repr(arena.match("tic-tac-toe", score, "random", games=2, workers=1)))
    assert "If this is a heuristic, which scores a board, give it to a search" in shown


@pytest.mark.slow
def test_an_agent_in_the_wrong_place_or_with_the_wrong_parameters_is_told_so():
    Path("mine.py").write_text(FIRST_MOVE)
    assert "arena match GAME mine.py random" in command("check", "mine.py").stderr
    for parameters, problem in (
        ("position", "but it takes 1 parameter, and needs 2."),
        ("position, context, depth", 'but it also needs a value for "depth".'),
    ):
        Path("mine.py").write_text(FIRST_MOVE.replace("position, context", parameters))
        assert problem in command("match", "tic-tac-toe", "mine.py", "random").stderr


@pytest.mark.slow
def test_a_mistyped_match_is_told_what_to_write():
    Path("mine.py").write_text(FIRST_MOVE)
    for words, advice in (
        ("mine.py random", "A match needs a game and then two agents. For example:"),
        ("tic-tac-toe minimax depth=4 random", "An agent's options follow a colon"),
        ("tic-tac-toe mine random", "Did you mean the file mine.py?"),
    ):
        done = command("match", *words.split())
        assert (done.returncode, advice in done.stderr) == (2, True), done.stderr


def test_rivals_that_never_met_are_said_not_to_have():
    wins = [f"{name},weak,1-0\nweak,{name},0-1\n" for name in ("a", "b")]
    Path("games.csv").write_text("first,second,result\n" + "".join(wins) * 10)
    finding = arena.rate("games.csv").findings[0]
    assert finding.endswith("cannot tell them apart. a did not play b.")
    Path("games.csv").write_text("first,second,result\n" + "".join(wins) * 10 + wins[0])
    finding = arena.rate("games.csv").findings[0]
    assert re.search(r"cannot tell it from (\w)\. It did not play \1\.", finding)


def test_the_list_of_commands_cuts_no_description_short():
    from click.testing import CliRunner

    from arena.cli import main

    commands = CliRunner().invoke(main, ["--help"], terminal_width=78).output.split("Commands:")[1]
    assert "..." not in commands


@pytest.mark.slow
def test_a_blunder_says_whether_its_depth_sees_the_loss_or_the_missed_win():
    Path("first.py").write_text(FIRST_MOVE)
    config = {"game": "tic-tac-toe", "agents": ["first.py", "minimax"], "games_per_pair": 2}
    config["openings"] = ["b3 a2 a3 b2"]  # X can win at c3, but plays a1. O then wins at c2.
    game_id = arena.explain(arena.run(config, "one", workers=1)).losses[0].game_id
    found = command("explain", "one", "--game", game_id).stdout
    assert "The move loses in 2 plies with best play" in said(found)
    assert "A search of depth 1 sees the win that it missed." in said(found)
    config["openings"] = ["b1 a2 c3 b2"]  # X has no win at once, and must block at c2.
    arena.run(config, "two", workers=1)
    found = command("explain", "two", "--all-moves").stdout
    assert "A search of depth 2 sees that the move loses." in said(found)
