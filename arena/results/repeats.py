"""Warns of pairings whose games are mostly repeats of a few, in a run or in a file of results."""

from collections.abc import Callable, Sequence

from arena.core.messages import counted
from arena.results.agent_warnings import MOST_WARNINGS_OF_A_KIND
from arena.results.tabulation import Crosstable


def warnings_of_repeats(
    crosstable: Crosstable, repeated: Sequence[int], consequence: Callable[[int], str], rest: str
) -> list[str]:
    """Return a warning for each of the first few `repeated` matches, and one for all the others.

    `consequence` gives the words that end a match's warning, and `rest` says where to read about
    the matches that get no warning of their own.
    """
    warnings = []
    for match in repeated[:MOST_WARNINGS_OF_A_KIND]:
        agent, opponent = crosstable.pair(match)
        games = crosstable.row(agent)[opponent].games
        distinct = counted(int(crosstable.matches.distinct_games[match]), "distinct game")
        warnings.append(
            f"The {games:,} games between {agent} and {opponent} are repeats of {distinct}, "
            f"and repeats are no further evidence{consequence(match)}"
        )
    if more := len(repeated[MOST_WARNINGS_OF_A_KIND:]):
        warnings.append(f"The same goes for {counted(more, 'more pairing')}. {rest}")
    return warnings
