"""The tables of a report as text cells, which the terminal and Markdown views lay out."""

from dataclasses import dataclass

from arena.report.summary import Summary
from arena.report.tally import Tally, total
from arena.report.words import counted


@dataclass(frozen=True)
class Section:
    """A table whose first column holds names, and whose others hold figures."""

    title: str
    header: list[str]
    rows: list[list[str]]


def headline(summary: Summary) -> str:
    plan = summary.plan
    parts = [counted(len(plan.participants), "agent"), counted(summary.games, "game")]
    if len(plan.openings) > 1:
        parts.append(counted(len(plan.openings), "opening"))
    return f"{plan.game}: {', '.join(parts)}, seed {plan.seed}"


def percent(tally: Tally) -> str:
    return "-" if tally.score is None else f"{tally.score:.1%}"


def standings(summary: Summary) -> Section:
    return Section(
        "Standings",
        ["agent", "games", "wins", "draws", "losses", "score"],
        [
            [agent, *map(str, (t.games, t.wins, t.draws, t.losses)), percent(t)]
            for agent, t in summary.tallies.items()
        ],
    )


def crosstable(summary: Summary) -> Section:
    """In a gauntlet, the rows are the challengers and the columns are their opponents."""
    challengers = {each.name for each in summary.plan.participants if each.challenger}
    opponents = [name for name in summary.tallies if name not in challengers]
    return Section(
        "Wins–draws–losses of each row's agent against each column's",
        ["agent", *opponents],
        [
            [agent, *(str(row[name].tally) if name in row else "-" for name in opponents)]
            for agent in summary.tallies
            if (row := summary.meetings[agent]) and (agent in challengers or not challengers)
        ],
    )


def seats(summary: Summary) -> Section:
    def cells(name: str, first: Tally, second: Tally) -> list[str]:
        return [name, str(first), percent(first), str(second), percent(second)]

    tallies = {
        agent: [summary.in_seat(agent, seat) for seat in (0, 1)] for agent in summary.tallies
    }
    overall = (total(each[seat] for each in tallies.values()) for seat in (0, 1))
    return Section(
        "Wins–draws–losses by seat",
        ["agent", "as first", "score", "as second", "score"],
        [*(cells(agent, *each) for agent, each in tallies.items()), cells("(all)", *overall)],
    )
