"""The tables of a report as text cells, which the terminal and Markdown views lay out."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations, pairwise

from arena.core.record import WATCHDOG
from arena.core.words import counted
from arena.results.rounds import Match
from arena.results.scoreboard import Scoreboard
from arena.results.summary import Summary
from arena.results.tally import Tally, total
from arena.stats.estimate import Estimate
from arena.views.labels import cut_names

HEADINGS = {"match_points": "points", "buchholz": "Buchholz"}
TWO_KINDS_OF_GAP = (
    "These gaps come from each pairing's own games. The ratings draw on all the games, and take "
    "out the advantage of moving first, so their gaps can differ."
)


@dataclass(frozen=True)
class Section:
    """A table whose first column holds names, and whose others hold figures."""

    title: str
    header: list[str]
    rows: list[list[str]]
    note: str = ""
    """Goes under the table."""

    def short_rows(self, width: int) -> list[list[str]]:
        """The rows, with a label of about `width` in place of each longer name."""
        short = cut_names((row[0] for row in self.rows), width)
        return [[short[name], *cells] for name, *cells in self.rows]


def headline(summary: Summary) -> str:
    plan = summary.plan
    parts = [counted(len(plan.participants), "agent"), counted(summary.games, "game")]
    if plan.tuning:
        parts[-1] += f" after {summary.trial_games:,} of tuning"
    elif plan.openings_used > 1:
        parts.append(counted(plan.openings_used, "opening"))
    return f"{plan.game}: {', '.join(parts)}, seed {plan.seed}"


def percent(tally: Tally) -> str:
    return "-" if tally.score is None else f"{tally.score:.1%}"


def elo_cells(estimate: Estimate) -> list[str]:
    elo, low, high = ("-" if each is None else f"{round(each):+}" for each in estimate)
    return [elo, "-" if estimate.low is None else f"{low} to {high}"]


def standings(board: Scoreboard) -> Section:
    """Where there are forfeits, they are shown apart from the losses over the board."""
    has_forfeits = any(tally.forfeits for tally in board.tallies.values())
    counts = ["games", "wins", "draws", "losses", *(["forfeits"] if has_forfeits else [])]
    rows = [
        [
            agent,
            *(points(values[agent]) for values in board.more_columns.values()),
            *(str(getattr(tally, count)) for count in counts),
            percent(tally),
            *elo_cells(board.strengths.rating(agent)),
        ]
        for agent, tally in board.tallies.items()
    ]
    header = [count.replace("forfeits", "by forfeit") for count in counts]
    header = [
        "agent",
        *map(HEADINGS.__getitem__, board.more_columns),
        *header,
        "score",
        "Elo",
        "95% interval",
    ]
    notes = order_of_standings(board), board.strengths.anchor and scale_of_ratings(board)
    return Section("Standings", header, rows, " ".join(filter(None, notes)))


def points(value: float) -> str:
    return f"{round(value, 3):g}"


def scale_of_ratings(board: Scoreboard) -> str:
    if anchor := board.strengths.anchor:
        which = "each interval" + " in its group" * (len(board.strengths.ratings.groups) > 1)
        return f"{anchor.agent} is fixed at {anchor.elo:g} Elo, and {which} is of a gap to it."
    return "Elo averages 0."


def rounds(summary: Summary) -> list[tuple[str, list[str]]]:
    """A title for each round, and a line for each of its matches."""

    def line(match: Match) -> str:
        if match.opponent is None:
            return f"{match.agent} has a bye"
        outcome = match.winner or ("undecided" if match.tally.games else "not played")
        note = f" ({outcome}, {match.note})" if match.note else ""
        return f"{match.agent} {match.result or 'meets'} {match.opponent}{note}"

    matches = summary.rounds.matches if summary.rounds else {}
    return [(title, [*map(line, each)]) for title, each in matches.items()]


def order_of_standings(board: Scoreboard) -> str:
    """What the order of the rows means, where the ratings would put them in another."""
    if board.rounds:
        return board.rounds.order
    groups, rows = board.strengths.ratings.groups, {a: n for n, a in enumerate(board.tallies, 1)}
    elo = {agent: round(board.strengths.rating(agent).elo or 0) for agent in rows}
    played = [agent for agent, tally in board.tallies.items() if tally.games]
    is_top_lower = len(groups) == 1 and groups[0][0] != played[0]
    if not is_top_lower and all(elo[a] >= elo[b] for a, b in pairwise(played)):
        return ""
    note = (
        "The rows are in order of score, not of Elo. Elo also allows for how strong each agent's "
        "opponents were, and for who moved first."
    )
    if is_top_lower:
        note += f" The highest rating is that of {groups[0][0]}, in row {rows[groups[0][0]]}."
    return note


def verdicts(board: Scoreboard, most: int) -> tuple[str, list[str]]:
    """A title, and a sentence for each pairing that the findings do not already cover."""
    title, meetings = "Pairings", board.meetings
    pairs: Iterable[tuple[str, str]] = combinations(board.tallies, 2)
    if (board.strengths.matches.size > 0).sum() > most:
        title = "Pairings of neighbours in the standings (pairings.csv and --json have them all)"
        pairs = pairwise(board.tallies)
    met = [pair for pair in pairs if meetings.find(*pair) is not None]
    findings, verdict = board.findings, board.strengths.verdict
    sentences = [said for pair in met[:most] if (said := verdict(*pair)) not in findings]
    return title, [*sentences, TWO_KINDS_OF_GAP] if sentences else []


def forfeits(summary: Summary) -> list[str]:
    remedy = '. If it is only slow, raise "watchdog" under "limits".'
    return [
        f"{each.agent}: {each.termination} in {counted(each.games, 'game')}: {each.example}"
        + remedy * each.example.startswith(WATCHDOG)
        for each in summary.forfeits
    ]


def crosstable(summary: Summary) -> Section:
    agents, opponents = summary.crosstable_sides()
    rows = [
        [agent, *(str(row[name]) if name in row else "-" for name in opponents)]
        for agent in agents
        if (row := summary.meetings.row(agent))
    ]
    title = "Wins–draws–losses of each row's agent against each column's"
    return Section(title, ["agent", *opponents], rows)


def seats(summary: Scoreboard) -> Section:
    def cells(name: str, first: Tally, second: Tally) -> list[str]:
        return [name, str(first), percent(first), str(second), percent(second)]

    tallies = {
        name: (summary.in_seat(name, 0), summary.in_seat(name, 1)) for name in summary.tallies
    }
    overall = (total(each[seat] for each in tallies.values()) for seat in (0, 1))
    return Section(
        "Wins–draws–losses by seat",
        ["agent", "as first", "score", "as second", "score"],
        [*(cells(agent, *each) for agent, each in tallies.items()), cells("(all)", *overall)],
    )


def marks(summary: Summary) -> Section:
    rows = [[m.agent, f"{m.points:g}", f"{m.out_of:g}", m.status] for m in summary.marks]
    return Section("Marks", ["agent", "points", "out of", "status"], rows)
