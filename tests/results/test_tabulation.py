"""The tabulation, held to a count of the same games in plain Python."""

from collections import Counter, defaultdict
from random import Random

import pytest

from arena.core.record import Result
from arena.interchange.results import ReportedGame
from arena.results.file_summary import FileGames
from arena.stats.tally import Tally


def made_up_games(seed):
    """Few kinds of result and of moves, so that repeats and walkovers are common."""
    rng = Random(seed)
    results = rng.sample(list(Result), rng.choice([1, 1, 3]))
    moves = rng.choice([["a"], ["a", "b"], ["a", None], [*"abcdefgh"]])
    forfeits = rng.choice([[False], [True], [False, True]])
    return [
        ReportedGame(
            line,
            *rng.sample("ABC", 2),
            rng.choice(results),
            rng.choice(forfeits),
            moves=rng.choice(moves),
        )
        for line in range(rng.choice([3, 8, 30]))
    ]


def tally_of(agent, games):
    counts = Counter()
    for game in games:
        if game.result == Result.DRAW:
            counts["draws"] += 1
        elif (game.result == Result.FIRST) == (game.first == agent):
            counts["wins"] += 1
        else:
            counts["losses"] += 1
            counts["forfeits"] += game.forfeit
    return Tally(**counts)


@pytest.mark.parametrize("seed", range(40))
def test_each_match_has_its_results_and_its_repeats(seed):
    games, by_pair = made_up_games(seed), defaultdict(list)
    crosstable = FileGames("games", games).summarise().crosstable
    for game in games:
        by_pair[tuple(sorted((game.first, game.second)))].append(game)
    for (one, other), played in by_pair.items():
        tallies = tally_of(one, played), tally_of(other, played)
        assert (crosstable.row(one)[other], crosstable.row(other)[one]) == tallies
        match, matches = crosstable.find(one, other), crosstable.matches
        assert matches.walkover[match] == any(each.forfeits == len(played) for each in tallies)
        assert matches.distinct_games[match] == len({game.moves or game.line for game in played})
        seatings = {game.first for game in played}
        variants = {(game.first, game.result, game.moves or game.line) for game in played}
        is_known = all(game.moves for game in played)
        is_identical = is_known and len(variants) == len(seatings) < len(played)
        assert matches.identical[match] == is_identical
    for name in crosstable.names:
        as_second = [game for game in games if game.second == name]
        assert crosstable.in_seat(name, 1) == tally_of(name, as_second)
