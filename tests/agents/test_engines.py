"""The `uci` and `gtp` agents, against real engines and against a scripted one."""

import json
import sys
from pathlib import Path

import pytest

import arena
from arena.agents.ask import ask
from arena.agents.launch import StartError, launch
from arena.agents.uci import SearchInfo
from arena.config.tournaments import read_config
from arena.core.agent import Turn
from arena.core.errors import InputError
from tests.agents.playing import endings, launched, play
from tests.helpers import ROOT, json_of, repeatable

SCRIPT = """
    import sys
    ANSWERS = {
        "uci": "A banner\\n"
        "option name Skill Level type spin default 1 min 0 max 20\\n"
        "option  name Style type combo default Dull var Dull var Very wild\\n"
        "option name Clear Hash type button\\n"
        "option name Book type check default true\\nuciok",
        "isready": "readyok",
        "list_commands": "= level\\ntime_settings\\ntime_left\\n",
    }
    is_gtp, answer = sys.argv[1] == "gtp", sys.argv[2]
    for line in sys.stdin:
        with open(__file__ + ".heard", "a") as heard:
            heard.write(line)
        word = line.split()[0]
        if word in ("go", "genmove"):
            if answer == "exit":
                sys.exit(3)
            print(answer + "\\n", flush=True)
        else:
            print(ANSWERS.get(word, "=\\n" if is_gtp else ""), flush=True)
"""
GAMES = {"uci": "chess", "gtp": "go:size=5"}


def run(game, agent, **keys):
    config = {"game": game, "games_per_pair": 2, "agents": [agent, "random"], **keys}
    return arena.run(config, workers=1)


@pytest.fixture
def scripted(write):
    """Play an engine that always gives `answer`, and return the games and what it was sent."""
    script = write("engine.py", SCRIPT)

    def play_scripted(kind, answer, agent=(), game=None, **keys):
        command = [sys.executable, "-S", script, kind, answer]
        spec = {"name": "engine", "type": kind, "command": command, **dict(agent)}
        games = play(game or GAMES[kind], spec, **keys)
        return games, Path(f"{script}.heard").read_text().splitlines()

    return play_scripted


@pytest.mark.needs("stockfish")
def test_stockfish_mates_from_any_start_and_its_games_repeat():
    agent = {"name": "fish", "type": "uci", "command": ["stockfish"], "depth": 3}
    openings = ["e4", "4k3/pppppppp/8/8/8/8/PPPPPPPP/4K3 b - - 0 1"]
    results = run("chess", agent, openings=openings, games_per_pair=4)
    assert results.standings.set_index("agent").wins["fish"] == 4
    assert set(results.games.detail) == {"checkmate"}
    assert results.games.first_nodes[0] > 0
    assert repeatable(run("chess", agent, openings=openings)) == repeatable(results)[:2]


@pytest.mark.needs("gnugo")
def test_gnugo_wins_by_the_referees_count_and_its_games_repeat():
    games = [run("go:size=7", ROOT / "agents/gnugo.yaml", openings={"plies": 2}) for _ in "12"]
    assert games[0].standings.set_index("agent").wins["gnugo"] == 2
    assert set(games[0].games.termination) == {"rules"}
    assert list(games[0].games.moves) == list(games[1].games.moves)


@pytest.mark.needs("gnugo")
def test_a_setting_that_gnugo_refuses_is_bad_input():
    with pytest.raises(InputError, match='refused "level high"'):
        run(
            "go",
            {"type": "gtp", "command": ["gnugo", "--mode", "gtp"], "options": {"level": "high"}},
        )


@pytest.mark.parametrize(
    ("kind", "answer", "termination"),
    [
        ("uci", "exit", "crash"),
        ("uci", "info depth 1", "timeout"),
        ("uci", "bestmove (none)", "illegal_move"),
        ("uci", "bestmove", "illegal_move"),
        ("uci", "bestmove resign", "resignation"),
        ("gtp", "exit", "crash"),
        ("gtp", "thinking", "timeout"),
        ("gtp", "? cannot", "crash"),
        ("gtp", "= Z9", "illegal_move"),
        ("gtp", "= RESIGN", "resignation"),
    ],
)
@pytest.mark.slow
def test_a_failing_engine_loses_each_of_its_games(scripted, kind, answer, termination):
    games, _ = scripted(kind, answer, limits={"watchdog": 0.3 if termination == "timeout" else 30})
    assert endings(games) == [termination] * 2
    assert [each.result for each in games] == ["second", "first"]


@pytest.mark.parametrize(
    ("agent", "keys", "go"),
    [
        ({}, {}, "go depth 8"),
        (
            {"depth": 3, "nodes": 50},
            {"time": {"per_move": 10}},
            "go depth 3 nodes 50 movetime 9000",
        ),
        ({}, {"time": "10+0.5"}, "go wtime 10000 btime 10000 winc 500 binc 500"),
        (
            {"time": "40/60+0.5"},
            {"time": "10+0.1"},
            "go wtime 60000 btime 10000 winc 500 binc 100 movestogo 40",
        ),
        ({}, {"time": "0+5"}, "go wtime 5000 btime 5000 winc 5000 binc 5000"),
        ({"time": "inf"}, {"time": "10"}, "go depth 8"),
    ],
)
@pytest.mark.slow
def test_uci_is_sent_its_options_and_limits(scripted, agent, keys, go):
    options = {"skill level": 3, "Style": "Very wild", "Clear Hash": True, "Book": False}
    answer = "info depth 1 nodes 42 pv e2e4\ninfo string nodes 7\nbestmove e2e4 ponder e7e5"
    games, heard = scripted("uci", answer, {"options": options, **agent}, move_limit=1, **keys)
    assert heard[1:5] == [
        "setoption name Skill Level value 3",
        "setoption name Style value Very wild",
        "setoption name Clear Hash",
        "setoption name Book value false",
    ]
    assert heard[heard.index(go) - 3 :][:3] == ["ucinewgame", "isready", "position startpos"]
    assert games[0].first_nodes == 42


@pytest.mark.parametrize(
    ("opening", "own", "opposing"), [("", "btime", "wtime"), ("e4", "wtime", "btime")]
)
@pytest.mark.slow
def test_uci_is_told_the_opponents_clock(scripted, opening, own, opposing):
    _, heard = scripted("uci", "bestmove resign", time="10+1000", opening=opening)
    replies = [line.split()[1:] for line in heard if line.startswith("go ")]
    clocks = [dict(zip(words[::2], map(int, words[1::2]), strict=True)) for words in replies]
    # Only the opponent has moved, and so earned its increment.
    uneven = [each for each in clocks if each["wtime"] != each["btime"]]
    assert {(each[own], each[opposing] > 1_000_000) for each in uneven} == {(10_000, True)}


@pytest.mark.slow
def test_gtp_is_sent_its_own_moves_to_go_as_overtime(scripted):
    _, heard = scripted("gtp", "= pass", {"time": "25/300"}, move_limit=1)
    assert {"time_settings 0 300 25", "time_left black 300 25"} <= set(heard)


@pytest.mark.slow
def test_gtp_is_sent_the_board_the_opening_and_the_clock(scripted):
    keys = {"opening": "c3 pass", "time": {"per_move": 5}, "move_limit": 3}
    _, heard = scripted("gtp", "= A1", {"options": {"level": 2}}, **keys)
    assert heard[1:5] == ["boardsize 5", "clear_board", "komi 7.5", "level 2"]
    assert heard[heard.index("genmove black") - 4 :][:4] == [
        "time_settings 0 5 1",
        "play black c3",
        "play white pass",
        "time_left black 5 1",
    ]


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("uci", {"Skil Level": 1}, 'Did you mean "Skill Level"'),
        ("uci", {"Skill Level": 21}, "from 0 to 20"),
        ("uci", {"Style": "Calm"}, "Dull, Very wild"),
        ("uci", {"Book": 3}, "true or false"),
        ("uci", {"Style": "Dull\nquit"}, "on one line"),
        ("gtp", {"levle": 1}, 'Did you mean "level"'),
        ("gtp", {"komi": 0}, "for the referee"),
    ],
)
@pytest.mark.slow
def test_an_option_that_the_engine_does_not_offer_is_refused(scripted, kind, options, message):
    with pytest.raises((StartError, InputError), match=message):
        scripted(kind, "exit", {"options": options})


@pytest.mark.slow
def test_a_run_takes_a_refused_option_for_bad_input(write):
    words = [sys.executable, "-S", write("e.py", SCRIPT), "uci", "exit"]
    with pytest.raises(InputError, match=r"e: .* from 0 to 20"):
        run("chess", {"name": "e", "type": "uci", "command": words, "options": {"Skill Level": 21}})


@pytest.mark.parametrize("kind", GAMES)
def test_the_wrong_game_is_bad_input(scripted, kind):
    with pytest.raises(InputError, match="cannot play tic-tac-toe"):
        scripted(kind, "exit", game="tic-tac-toe")


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "answer"), [("uci", "bestmove resign"), ("gtp", "= resign")])
def test_every_engine_that_a_run_starts_is_asked_to_quit(write, kind, answer):
    script = write("engine.py", SCRIPT)
    run(GAMES[kind], {"type": kind, "command": [sys.executable, "-S", script, kind, answer]})
    heard = Path(f"{script}.heard").read_text().splitlines()
    assert heard.count("quit") == heard.count(heard[0]) == 2
    assert heard[-1] == "quit"


@pytest.mark.slow
def test_a_complaint_is_a_warning_and_is_in_the_log_and_the_forfeit(tmp_path, write, capsys):
    script = write("e.py", SCRIPT.replace('"readyok"', '"info string ERROR: no net\\nreadyok"'))
    agent = {"name": "e", "type": "uci", "command": [sys.executable, script, "uci", "exit"]}
    config = {"game": "chess", "games_per_pair": 2, "agents": [agent, "random"]}
    results = arena.run(config, tmp_path / "out", workers=1)
    assert 'e said "ERROR: no net"' in results.warnings[0]
    assert all("ERROR: no net" in detail for detail in results.games.detail)
    assert "info string ERROR: no net" in (tmp_path / "out/logs/e.log").read_text()
    assert 'e said "ERROR: no net"' in capsys.readouterr().err
    checked = json_of("check", write("t.yaml", json.dumps(config)), code=1)
    assert 'e said "ERROR: no net"' in checked["warnings"][0]


@pytest.mark.parametrize(
    ("kind", "answer", "limit", "time", "warning"),
    [
        ("uci", "info nodes 900000\nbestmove resign", {"nodes": 300}, "9", 'limit "nodes"'),
        ("uci", "info depth 20\nbestmove resign", {"depth": 4}, "9", 'limit "depth"'),
        ("gtp", "= resign", {}, {"per_move": 0.8}, "GTP counts whole seconds"),
    ],
)
@pytest.mark.slow
def test_a_limit_that_will_not_hold_is_warned_of(write, kind, answer, limit, time, warning):
    words = [sys.executable, "-S", write("e.py", SCRIPT), kind, answer]
    agent = {"name": "e", "type": kind, "command": words, **limit}
    with launched(GAMES[kind], agent, time=time) as engine:
        assert warning in engine.warnings()[0]


@pytest.mark.slow
def test_outside_a_game_an_engine_hears_of_neither_its_own_clock_nor_the_tournaments(write):
    script = write("e.py", SCRIPT)
    agent = {"type": "gtp", "command": [sys.executable, "-S", script, "gtp", "= pass"], "time": 5}
    config = read_config({"game": "go", "time": 9, "agents": [agent, "random"]}, {})
    spec = config.agents[0].spec
    for each in (spec.without_clock(), spec):
        with launch(each, config.game, config.limits) as engine:
            engine.begin_game(0)
    heard = Path(f"{script}.heard").read_text().splitlines()
    assert [line for line in heard if line.startswith("time_settings")] == ["time_settings 5 0 0"]


@pytest.mark.needs("stockfish")
def test_stockfish_obeys_its_limits_and_gives_its_score():
    position = arena.position("chess", "f3 e5 g4")
    spec = {"type": "uci", "command": ["stockfish"], "depth": 3, "nodes": 5000}
    with launched("chess", spec) as agent:
        assert agent.warnings() == []
        decision, _ = ask(agent, position, Turn(0))
    assert (decision.move, decision.depth, decision.score) == ("d8h4", 3, 1_000_000_000 - 1)


@pytest.mark.parametrize(
    ("lines", "depth", "score"),
    [
        (["depth 5 seldepth 9 score cp -31 nodes 80 pv e2e4", "depth 6 currmove a2a3"], 5, -31),
        (["depth 4 score mate 3"], 4, 1_000_000_000 - 5),
        (["depth 4 score mate -2"], 4, -(1_000_000_000 - 4)),
        (["depth 7 multipv 1 score cp 20", "depth 7 multipv 2 score cp -90"], 7, 20),
        (["depth 1 score cp 8 string depth 30 score mate 1", "string score cp 5"], 1, 8),
        (["depth 1 score cp 50", "depth 2 score cp 900 lowerbound"], 1, 50),
        (["depth 2 score cp -40 upperbound"], 2, -40),
        (["depth 2 score cp -40 upperbound", "depth 3 score cp 70 lowerbound"], 3, 70),
        (["depth 1 score cp 5 lowerbound", "depth 2 score cp 9", "score cp 1 upperbound"], 2, 9),
        (["depth 3 score mate 0"], 3, None),
        (["depth 2 score cp -900", "depth 3 score mate -0"], 3, None),
        (["nps 7"], None, None),
    ],
)
def test_a_uci_moves_score_and_depth_are_those_of_the_best_line(lines, depth, score):
    search = SearchInfo()
    for line in lines:
        search.read(f"info {line}")
    assert (search.depth, search.score) == (depth, score)
