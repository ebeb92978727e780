"""How long it takes to record the statistics of every move, and to judge every move."""

import pickle
import sqlite3
from time import perf_counter

import bitbully
import msgpack

import arena
from arena.core.decision import Decision
from arena.core.record import pack_move_stats
from benchmarks import round_robin
from benchmarks.measuring import Row, scratch_folder, timed, timed_run, warm_up

EXPLAIN = ["explain", "out", "--all-moves"]


def all_moves():
    agents = [{"name": f"d-{depth}", "type": "minimax", "depth": depth} for depth in (4, 6)]
    config = {"game": "connect-four", "openings": {"plies": 4}, "agents": agents}
    with scratch_folder() as folder:
        timed_run({**config, "games_per_pair": 2, "seed": 1}, folder / "warm")
        timed(EXPLAIN, folder / "warm")
        games = arena.load(timed_run({**config, "games_per_pair": 200}, folder).folder).games
        first, second = timed(EXPLAIN, folder), timed(EXPLAIN, folder)
    assert first.document == second.document
    assert first.document["unjudged"] == 0
    found = [(each["game_id"], each["ply"]) for each in first.document["blunders"]]
    assert found == [*peers_blunders(games)]
    moves = sum(each["moves"] for each in first.document["agents"])
    work = f"Judge every move of 200 Connect Four games ({moves:,} moves), with the curves"
    yield Row(work, f"{first.seconds:.1f} s")
    ratio, beside = second.seconds / first.seconds, f"the first time {first.seconds:.1f} s"
    yield Row("The same, asked again", f"{second.seconds:.1f} s", beside, ratio)


def peers_blunders(games):
    peer = bitbully.BitBully(opening_book="12-ply-dist")
    for game in games.itertuples():
        columns = [int(move) - 1 for move in game.moves.split()]
        plies = range(game.opening_plies, game.plies)
        scores = [peer.mtdf(bitbully.Board(columns[:ply])) for ply in plies]
        values = [(s > 0) - (s < 0) for s in scores] + [-(game.result != "draw")]
        for ply, before, after in zip(plies, values, values[1:], strict=False):
            if before != -after:
                yield game.game_id, ply + 1


def recording():
    """Time the recording of moves. It cannot be turned off, so its steps are repeated alone."""
    config = round_robin.config("threats", 500)
    warm_up(config)
    with scratch_folder() as folder:
        run = timed_run(config, folder)
        stored = sqlite3.connect(run.folder / "arena.db").execute("SELECT figures FROM games")
        games = [msgpack.unpackb(figures) for (figures,) in stored]
        seconds = seconds_to_record(games, sqlite3.connect(folder / "copy.db"))
    work = f"Recording {sum(map(len, games)) // 5:,} moves of the round-robin"
    yield Row(work, f"{seconds:.2f} s", f"the whole run {run.seconds:.1f} s", seconds / run.seconds)


def seconds_to_record(games, store):
    """Return the seconds that it takes to state, pack, send, store and read the moves' figures."""
    display_score = round_robin.THREATS.display_score
    store.execute("CREATE TABLE games (number INTEGER PRIMARY KEY, figures BLOB) WITHOUT ROWID")
    began, packed = perf_counter(), []
    for values in games:
        figures = []
        for player, micro, nodes, depth, _ in zip(*[iter(values)] * 5, strict=True):
            _, nodes, depth, score, _, _ = Decision("4", nodes, depth, display_score(1))
            figures += player, int(micro / 1e6 * 1e6), nodes, depth, score
        packed.append(pack_move_stats(figures))
    with store:
        received = pickle.loads(pickle.dumps(packed))
        store.executemany("INSERT INTO games VALUES (?, ?)", enumerate(received))
    read = [msgpack.unpackb(each) for (each,) in store.execute("SELECT figures FROM games")]
    seconds = perf_counter() - began
    assert [*map(len, read)] == [*map(len, games)]
    return seconds
