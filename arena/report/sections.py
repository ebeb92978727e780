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
    """Where there are forfeits, they are shown apart from the losses over the board."""
    counts = ["games", "wins", "draws", "losses", *(["forfeits"] if summary.forfeits else [])]
    rows = [
        [agent, *(str(getattr(tally, count)) for count in counts), percent(tally)]
        for agent, tally in summary.tallies.items()
    ]
    header = [count.replace("forfeits", "by forfeit") for count in counts]
    return Section("Standings", ["agent", *header, "score"], rows)


def forfeits(summary: Summary) -> list[str]:
    return [
        f"{each.agent}: {each.termination} in {counted(each.games, 'game')}: {each.example}"
        for each in summary.forfeits
    ]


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
