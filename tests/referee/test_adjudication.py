"""Games that the referee ends on the agents' scores."""

import pytest

import arena
from arena.config.tournaments import read_config
from arena.core.adjudication import Adjudication, Draw, Resign
from arena.core.agent import Agent
from arena.core.decision import Decision
from arena.core.limits import Limits
from arena.core.scores import DISPLAYED_WIN
from arena.referee import play_game
from tests.helpers import json_of

QUIET = "1 2 3 4 5 6 7 1 2 3 4 5"


class Scripted(Agent):
    """Plays both sides."""

    def __init__(self, moves, scores):
        self.decisions = (Decision(m, score=s) for m, s in zip(moves.split(), scores, strict=False))

    def choose(self, position, turn):
        return next(self.decisions)


def ending(scores, moves=QUIET, opening=("connect-four",), **rules):
    position = arena.position(*opening)
    limits = Limits(
        adjudication=Adjudication(**rules), move_limit=len(position.history) + len(scores)
    )
    record = play_game(position, [Scripted(moves, scores)] * 2, (0, 0), limits)
    return record.termination, record.result, len(record.move_stats())


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ([-500, 0, -500, 0], ("adjudication", "second", 3)),
        ([0, -500, 0, 4 - DISPLAYED_WIN, 0], ("adjudication", "first", 4)),
        ([-500, 0, -499, 0, -500, 0], ("move_limit", "draw", 6)),
        ([-500, 0, None, 0, -500, 0], ("move_limit", "draw", 6)),
        ([900, 0, 900, 0], ("move_limit", "draw", 4)),
    ],
)
def test_an_agent_loses_by_a_run_of_its_own_bad_scores(scores, expected):
    assert ending(scores, resign=Resign(score=500, moves=2)) == expected


@pytest.mark.parametrize(
    ("scores", "after", "plies"),
    [
        ([10, -10, 0, 0, 0], 0, 4),
        ([0, 0, 11, 0, 0, 0, 0, 0], 0, 7),
        ([0, None, 0, 0, 0, 0, 0], 0, 6),
        ([0] * 12, 5, 10),
    ],
)
def test_a_draw_needs_level_scores_from_both(scores, after, plies):
    rule = Draw(score=10, moves=2, after=after)
    assert ending(scores, draw=rule) == ("adjudication", "draw", plies)


def test_the_rules_of_the_game_come_first():
    found = ending([-9], "1", ("connect-four", "121212"), resign=Resign(score=1))
    assert found == ("rules", "first", 1)


def test_a_pawns_move_restarts_the_count_and_a_fen_says_how_many_moves_were_played():
    opening = "chess", "4k3/p7/8/8/8/8/P7/4K3 w - - 0 40"
    found = ending([0] * 7, "Kd1 Kd8 a3 Kc8 Kc1 Kb8 Kb1", opening, draw=Draw(moves=2, after=40))
    assert found == ("adjudication", "draw", 6)


def config_with(agents, **rules):
    return read_config({"game": "go", "agents": agents, "adjudicate": rules}, {})


MCTS = ["mcts:simulations=10", "mcts:simulations=100"]


@pytest.mark.parametrize(
    ("agents", "rules", "message"),
    [
        (MCTS, {"draw": {"score": 10}}, 'mcts:simulations=10 go from -1 to 1.*always.*"draw"'),
        (MCTS, {"draw": {"score": 1}}, "always within"),
        (["greedy", "mcts"], {"resign": {"score": 600}}, 'mcts go from -1 to 1.*never.*"resign"'),
        (["greedy", "mcts"], {"resign": {"score": 0.9}}, "those of greedy are points"),
        (["greedy:heuristic=zero", "greedy"], {"draw": {}}, 'always meets the "draw" rule'),
    ],
)
def test_a_rule_that_a_scale_always_or_never_meets_is_bad_input(agents, rules, message):
    with pytest.raises(arena.InputError, match=message):
        config_with(agents, **rules)


@pytest.mark.parametrize(
    ("agents", "rules"),
    [
        ([*MCTS, "random", "minimax"], {"draw": {"score": 0.05}, "resign": {"score": 1}}),
        (["greedy:heuristic=zero", "greedy"], {"resign": {"score": 600}}),
    ],
)
def test_a_rule_that_suits_every_scale_is_accepted(agents, rules):
    limits = config_with(agents, **rules).limits
    assert limits.adjudication.resign.score == rules["resign"]["score"]


@pytest.mark.needs("stockfish", "chess")
def test_two_stockfish_settings_under_adjudication(tmp_path):
    from chess import pgn

    fish = {"type": "uci", "command": ["stockfish"]}
    config = {
        "game": "chess",
        "agents": [
            {"name": "deep", "depth": 6, "time": "40/600+1", **fish},
            {"name": "shallow", "depth": 1, **fish},
        ],
        "games_per_pair": 6,
        "openings": ["e4 e5", "d4 d5", "r3k3/8/8/8/8/8/8/1R2K3 w - - 0 60"],
        "adjudicate": {"resign": {"score": 400, "moves": 2}, "draw": {"score": 60, "after": 50}},
    }
    results = arena.run(config, out=tmp_path, workers=1)
    games, wins = results.games, {"first": "1-0", "second": "0-1", "draw": "1/2-1/2"}
    adjudicated = set(games[games.termination == "adjudication"].result)
    assert "draw" in adjudicated and len(adjudicated) > 1
    with open(tmp_path / "games.pgn", encoding="utf-8") as file:
        for row in games.itertuples():
            game = pgn.read_game(file)
            assert not game.errors
            assert [move.uci() for move in game.mainline_moves()] == row.moves.split()
            assert game.headers["Result"] == wins[row.result]
            is_over = game.end().board().is_game_over(claim_draw=row.termination == "rules")
            assert game.headers["Termination"] == ("normal" if is_over else "adjudication")
            clocks = [game.headers[f"{side}TimeControl"] for side in ("White", "Black")]
            assert clocks == (["40/600+1", "-"] if row.first == "deep" else ["-", "40/600+1"])
    columns = ["agent", "wins", "draws", "losses", "forfeits"]
    rated = json_of("rate", tmp_path / "games.pgn")["standings"]
    assert [[row[c] for c in columns] for row in rated] == results.standings[
        columns
    ].values.tolist()
    assert [row["elo"] for row in rated] == pytest.approx(list(results.standings.elo))
    assert not results.standings.forfeits.any()
