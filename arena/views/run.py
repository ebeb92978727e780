"""Lays out a tournament's report: its standings, crosstable, conclusions, grades and charts."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations, pairwise
from typing import TYPE_CHECKING, NamedTuple

from arena.core.messages import counted
from arena.core.record import WATCHDOG
from arena.core.usage import Usage
from arena.results.standings import Standings
from arena.results.summary import Summary
from arena.stats.estimate import Estimate
from arena.stats.tally import Tally, total
from arena.views import run_charts
from arena.views.conventions import convention_blocks
from arena.views.document import (
    AgentTable,
    Block,
    ChartRow,
    Column,
    CrosstableGrid,
    Document,
    Folded,
    IntervalBar,
    Item,
    ItemList,
    Link,
    OnlyIn,
    Paragraph,
    RoundList,
    Section,
    SprtMeter,
    TableCell,
    Tone,
    columns_named,
    html_only,
    sentences,
)
from arena.views.run_charts import RatingsByAgent

if TYPE_CHECKING:
    from arena.results.file_summary import FileSummary

MOST_PAIRINGS = 10
EXTRA_HEADINGS = {"match_points": "points", "buchholz": "Buchholz"}
TWO_KINDS_OF_GAP = (
    "These gaps come from each pairing's own games. The ratings draw on all the games, and take "
    "out the advantage of moving first, so their gaps can differ."
)
_BAR = Column("", formats=["html"], is_sortable=False)


class Addresses(NamedTuple):
    """Where a report's links lead. What has no address here is shown without a link."""

    feedback: Mapping[str, str] = {}
    """The address of each marked agent's feedback, by the agent's name."""
    games: Mapping[str, str] = {}
    """The address at which a game can be replayed, by the game's id."""
    lost_games: Mapping[str, str] = {}
    """The address of a game that an agent lost, by the agent's name."""

    def to_game(self, text: str, game_id: str) -> TableCell:
        """Return a table's cell with this text, which leads to the game if it can be replayed."""
        return Link(text, self.games[game_id]) if game_id in self.games else text


NO_ADDRESSES = Addresses()
TIMED_INTERPRETED = (
    "Some moves were timed before their search was compiled, and took up to a hundred times longer "
    "than usual. To compare times, play the games afresh with ARENA_JIT=wait."
)


def run_document(
    summary: Summary, most_pairings: int = MOST_PAIRINGS, addresses: Addresses = NO_ADDRESSES
) -> Document:
    """Build the report of a tournament.

    It says which agent is the stronger for at most `most_pairings` pairs of agents.
    """
    ratings = _ratings(summary)
    specs = {each.name: each.spec for each in summary.plan.participants}
    series = run_charts.series_charts(summary, ratings)
    sweeps = run_charts.sweep_charts(summary, addresses.lost_games)
    # Students who are marked in a gauntlet never meet, so a terminal leaves out who is stronger.
    is_marking = summary.marks and any(each.challenger for each in summary.plan.participants)

    def of_strength(*blocks: Block) -> Sequence[Block]:
        return [OnlyIn(["markdown", "html"], blocks)] if is_marking else blocks

    details = of_strength(
        *(Section(f"Strength along {name}", [ChartRow([each])]) for name, each in series.items()),
        *_meetings(summary),
        *(Section(f"The effect of {name}", [ChartRow(each)]) for name, each in sweeps.items()),
        _costs(summary, ratings),
        _seats(summary),
        _pairings(summary, most_pairings),
    )
    body = [
        _tuning(summary),
        *of_strength(_standings(summary, ratings, specs)),
        _usage(summary),
        *details,
        *convention_blocks(summary.plan.conventions),
    ]
    expectations = _expectations(summary)
    conclusions: list[Block] = [
        *of_strength(_findings(summary.findings, summary.unbeaten)),
        OnlyIn(["markdown", "html"], [expectations]),
        _warnings(each for each in summary.warnings if each not in summary.findings),
        _sprt(summary),
        _forfeits(summary, addresses),
        _marks(summary, addresses),
        OnlyIn(["text"], [expectations]),  # In a terminal, it is the last lines that stay in view.
    ]
    return Document(body, _title(summary), conclusions, [*summary.tallies])


def ratings_document(rated: "FileSummary") -> Document:
    """Build the report of games that were read from a file, as `arena rate` shows it."""
    size = f"{counted(len(rated.tallies), 'agent')}, {counted(rated.games, 'game')}"
    body = [_standings(rated, _ratings(rated), {}), _seats(rated), _pairings(rated, MOST_PAIRINGS)]
    conclusions: list[Block] = [_findings(rated.findings, []), _warnings(rated.warnings)]
    return Document(body, f"{rated.source}: {size}", conclusions, [*rated.tallies])


def standings_table(standings: Standings) -> AgentTable:
    """Build the table of standings alone, to show while a tournament is being played."""
    return _standings_table(standings, _ratings(standings), {})


def sprt_meter(summary: Summary) -> SprtMeter | None:
    """Build the gauge of how near a tournament's sequential test (SPRT) is to its decision.

    Such a test stops a match once there is enough evidence. Return None if the tournament has none.
    """
    test, progress = summary.plan.sprt, summary.progress
    if not test or not progress:
        return None
    return SprtMeter(progress.llr, test.lower, test.upper, test.elo0, test.elo1)


def elo_cells(estimate: Estimate, origin: float = 0) -> list[str]:
    """Return two cells of a table: a rating such as `+35`, and its interval such as `-10 to +80`.

    A cell is `-` if its value is not known. `origin` is the rating that others are measured from.
    """
    elo, low, high = ("-" if each is None else f"{round(each):+}" for each in estimate)
    if estimate.is_vague(origin):
        return [elo, "too few games"]
    if estimate.low is None:
        return [elo, "-" if estimate.high is None else f"{high} or less"]
    return [elo, f"{low} or more" if estimate.high is None else f"{low} to {high}"]


def _title(summary: Summary) -> str:
    plan = summary.plan
    parts = [counted(len(plan.participants), "agent"), counted(summary.games, "game")]
    if plan.tuning:
        parts[-1] += f" after {summary.trial_games:,} of tuning"
    elif plan.openings_used > 1:
        parts.append(counted(plan.openings_used, "opening"))
    return f"{plan.game}: {', '.join(parts)}, seed {plan.seed}"


def _ratings(standings: Standings) -> RatingsByAgent:
    return {agent: standings.comparison.rating(agent) for agent in standings.tallies}


def _percent(tally: Tally) -> str:
    return "-" if tally.score is None else f"{tally.score:.1%}"


def _standings(standings: Standings, ratings: RatingsByAgent, specs: dict[str, str]) -> Section:
    notes = [_explain_order(standings, ratings)]
    axis = run_charts.elo_axis(standings, ratings.values())
    scale = f"The lines are 95% intervals, on a scale from {axis.low:.0f} to {axis.high:.0f}."
    if anchor := standings.comparison.anchor:
        has_groups = len(standings.comparison.ratings.groups) > 1
        which = "each interval in its group" if has_groups else "each interval"
        notes.append(
            f"{anchor.agent} is fixed at {anchor.elo:g} Elo, and {which} is of a gap to it."
        )
    elif len(ratings) == 2:
        notes.append("Elo is measured from the agents' average, so each has half of the gap.")
    else:
        notes.append("Elo is measured from the agents' average, which is 0.")
    table = _standings_table(standings, ratings, specs)
    note = Paragraph(" ".join(filter(None, notes)))
    return Section("Standings", [table, note, html_only(Paragraph(scale))])


def _standings_table(
    standings: Standings, ratings: RatingsByAgent, specs: dict[str, str]
) -> AgentTable:
    has_forfeits = any(tally.forfeits for tally in standings.tallies.values())
    axis = run_charts.elo_axis(standings, ratings.values())
    origin = run_charts.elo_origin(standings)

    def row(agent: str, tally: Tally) -> list[TableCell]:
        extras = [f"{round(values[agent], 3):g}" for values in standings.more_columns.values()]
        counts = [tally.games, tally.wins, tally.draws, tally.losses]
        counts += [tally.forfeits] if has_forfeits else []
        rating = ratings[agent]
        interval = IntervalBar(
            axis.at(origin), *(None if x is None else axis.at(x) for x in rating)
        )
        scores: list[TableCell] = [
            _percent(tally),
            tally,
            str(tally),
            *elo_cells(rating, origin),
            interval,
        ]
        return [agent, *extras, *map(str, counts), *scores]

    titles = ["agent", *(EXTRA_HEADINGS[name] for name in standings.more_columns)]
    counts = ["games", "wins", "draws", "losses", *(["by forfeit"] if has_forfeits else [])]
    columns = columns_named(*titles)
    # A page needs the room for its bars, so it puts these counts into one column.
    columns += [Column(title, formats=["text", "markdown"]) for title in counts]
    columns += [Column("score"), _BAR, Column("W–D–L", formats=["html"])]
    columns += [Column("Elo"), Column("95% interval", is_sortable=False), _BAR]
    rows = [row(agent, tally) for agent, tally in standings.tallies.items()]
    return AgentTable(
        columns,
        rows,
        name="standings",
        places=standings.places,
        has_forfeits=has_forfeits,
        tooltips=specs,
    )


def _costs(summary: Summary, ratings: RatingsByAgent) -> Block:
    charts = run_charts.cost_charts(summary, ratings)
    caveats = [Paragraph(TIMED_INTERPRETED)] if charts and summary.was_interpreted else []
    return Section("Strength against cost", [ChartRow(charts), OnlyIn(["html"], caveats)])


def _usage(summary: Summary) -> Section:
    """Build the standings' columns of tokens, cost and illegal replies, as a table of their own.

    Neither a terminal nor a phone has room for them beside the others.
    """
    usage = summary.usage_columns
    rows = [
        [agent, *(_amount(name, totals[agent]) for name, totals in usage.items())]
        for agent in summary.tallies
        if any(totals[agent] is not None for totals in usage.values())
    ]
    columns = columns_named("agent", *(name.replace("_", " ") for name in usage))
    if "replies" in usage:
        columns += columns_named("share illegal")
        rows = [[*row, _share_illegal(summary.usage[row[0]])] for row in rows]
    table = AgentTable(columns, rows, name="usage")
    return Section("Usage in these games", [table] if rows else [])


def _share_illegal(usage: Usage) -> str:
    return f"{(usage.illegal_replies or 0) / usage.replies:.1%}" if usage.replies else "-"


def _amount(column: str, total: float | None) -> str:
    """Write an agent's total of tokens, cost or illegal replies. A tiny cost is not shown as 0."""
    if total is None:
        return "-"
    if column != "cost":
        return f"{total:,}"
    decimals = 1 - math.floor(math.log10(total)) if 0 < total < 0.1 else 2
    return f"{total:,.{min(decimals, 8)}f}"


def _explain_order(standings: Standings, ratings: RatingsByAgent) -> str:
    """Return a note on how the standings are ordered, or "" if they follow the Elo ratings."""
    if standings.rounds:
        return standings.rounds.order
    groups = standings.comparison.ratings.groups
    played = [agent for agent, tally in standings.tallies.items() if tally.games]
    elos = [round(ratings[agent].elo or 0) for agent in played]
    best_is_not_first = len(groups) == 1 and elos[0] < max(elos)
    if not best_is_not_first and elos == sorted(elos, reverse=True):
        return ""
    note = (
        "The rows are in order of score, not of Elo. Elo also allows for how strong each agent's "
        "opponents were, and for who moved first."
    )
    if best_is_not_first:
        best = groups[0][0]
        note += f" The highest rating is that of {best}, in row {[*ratings].index(best) + 1}."
    return note


def _meetings(summary: Summary) -> list[Block]:
    """Return the part of a report that shows the results between each two agents: the crosstable.

    In a Swiss or knockout tournament few pairs meet. So the rounds are listed, and only HTML adds
    the crosstable.
    """
    rows, columns = summary.crosstable_sides()
    crosstable = CrosstableGrid(rows, columns, summary.crosstable.row, summary.comparison.verdict)
    if summary.rounds and summary.rounds.matches:
        return [RoundList(summary.rounds.matches, summary.rounds.is_bracket), html_only(crosstable)]
    return [crosstable]


def _seats(standings: Standings) -> Section:
    def row(name: str, first: Tally, second: Tally) -> list[TableCell]:
        return [name, str(first), _percent(first), first, str(second), _percent(second), second]

    firsts = [standings.in_seat(agent, 0) for agent in standings.tallies]
    seconds = [standings.in_seat(agent, 1) for agent in standings.tallies]
    rows = [*map(row, standings.tallies, firsts, seconds)]
    rows.append(row("(all)", total(firsts), total(seconds)))
    columns = columns_named("agent")
    for title in ("as first", "as second"):
        columns += [Column(title), Column("score"), _BAR]
    table = AgentTable(columns, rows, name="seats", has_total=True)
    return Section("Wins–draws–losses by seat", [table])


def _pairings(standings: Standings, most: int) -> Section:
    """Return a report's section that says, for pairs of agents that met, which is the stronger.

    It leaves out any sentence that is already among the report's main findings.
    """
    title = "Pairings"
    pairs: Iterable[tuple[str, str]] = combinations(standings.tallies, 2)
    if (standings.comparison.matches.size > 0).sum() > most:
        title = "Pairings of neighbours in the standings (--json has them all)"
        pairs = pairwise(standings.tallies)
    met = [pair for pair in pairs if standings.crosstable.find(*pair) is not None]
    findings = standings.findings
    verdicts = (standings.comparison.verdict(*pair) for pair in met[:most])
    new = [verdict for verdict in verdicts if verdict not in findings]
    return Section(title, [sentences([*new, TWO_KINDS_OF_GAP])] if new else [])


def _findings(findings: list[str], unbeaten: list[str]) -> Section:
    main, more = ([Item(text, tone="neutral") for text in each] for each in (findings, unbeaten))
    return Section("Findings", [ItemList(main), html_only(ItemList(more))])


def _warnings(warnings: Iterable[str]) -> OnlyIn:
    """Return a report's section of warnings, which only HTML and Markdown show.

    In a terminal, the command prints the warnings separately, on standard error.
    """
    items = [Item(text, tone="bad") for text in warnings]
    return OnlyIn(["markdown", "html"], [Section("Warnings", [ItemList(items)])])


def _sprt(summary: Summary) -> OnlyIn:
    meter, progress = sprt_meter(summary), summary.progress
    if not meter or not progress:
        return html_only()
    note = (
        f"The log-likelihood ratio after {counted(progress.pairs, 'pair')}. "
        "The test stops when it reaches either bound."
    )
    if progress.decision:
        note += f" {progress.decision} was accepted."
    return html_only(Section("Sequential test", [Paragraph(note), meter]))


def _tuning(summary: Summary) -> OnlyIn:
    log = summary.plan.tuning
    if not log or not log.rounds:
        return html_only()
    values = ", ".join(f"{path} = {value}" for path, value in log.rounds[-1].values.items())
    caution = (
        "These games steered the search, so they prove nothing. "
        "The rest of the page is the confirmation match."
    )
    notes = Paragraph(f"The latest values are {values}."), Paragraph(caution)
    return html_only(Section("Tuning", [*notes, ChartRow(run_charts.tuning_charts(log))]))


def _forfeits(summary: Summary, addresses: Addresses) -> Section:
    """List each kind of forfeit: in a table that a page can sort, and elsewhere as sentences."""
    lines, rows = [], []
    for each in summary.forfeits:
        example = each.example
        if example.startswith(WATCHDOG):
            example += '. If it is only slow, raise "watchdog" under "limits".'
            example += ' If it takes a depth, you can lower that under "options", as in "depth: 3".'
        lines.append(
            f"{each.agent}: {each.termination} in {counted(each.games, 'game')}: {example}"
        )
        linked = addresses.to_game(example, each.game_id)
        rows.append([each.agent, each.termination, str(each.games), linked])
    columns = [Column("agent", "left"), Column("fault", "left"), Column("games")]
    columns.append(Column("for example", "left", is_sortable=False))
    note = Paragraph("These games were lost by a fault, and not over the board.")
    blocks: list[Block] = [
        html_only(note, AgentTable(columns, rows, name="forfeits")),
        OnlyIn(["text", "markdown"], [sentences(lines)]),
    ]
    return Section("Forfeits", blocks if rows else [])


def _marks(summary: Summary, addresses: Addresses) -> Section:
    forfeited = {each.agent: each.game_id for each in summary.forfeits if not each.unplayed}
    late = {name for name, student in summary.plan.students.items() if student.late}
    rows = []
    for mark in summary.marks:
        forfeits = summary.tallies.get(mark.agent, Tally()).forfeits
        unmet = [
            f"{'?' if task.is_uncounted else '✗'}\N{NO-BREAK SPACE}{task.title}"
            for task in mark.tasks.values()
            if not task.passed
        ]
        is_final = mark.status in ("marked", "timeout", "uncounted")
        details = [
            addresses.to_game(str(forfeits), forfeited.get(mark.agent, "")) if forfeits else "",
            " ".join(unmet) if is_final else "",
        ]
        if addresses.feedback:
            details.insert(0, Link("feedback", addresses.feedback[mark.agent]))
        points = "-" if mark.points is None else f"{mark.points:g}"
        lateness = ["yes" if mark.agent in late else ""] if late else []
        rows.append([mark.agent, points, f"{mark.out_of:g}", mark.status, *lateness, *details])
    columns = [
        *columns_named("agent", "points", "out of", "status", *(["late"] if late else [])),
        *([Column("", formats=["html"], is_sortable=False)] if addresses.feedback else []),
        Column("forfeits", formats=["html"]),
        Column("not met", "left", formats=["html"], is_sortable=False),
    ]
    return Section("Marks", [AgentTable(columns, rows, name="marks")])


def _expectations(summary: Summary) -> Section:
    """List the expectations that failed, then any that are undecided, and sum up the rest."""
    checks = summary.requirements

    def those(verdict: str, tone: Tone) -> ItemList:
        items = [Item(str(each), verdict, tone) for each in checks if each.verdict == verdict]
        return ItemList(items, indent=8)

    def summed_up(part: ItemList, outcome: str) -> Block:
        count = len(part.items)
        if count <= 1:
            return part
        share = "All" if count == len(checks) else f"{count:,} of the"
        return Folded(f"{share} {len(checks):,} expectations {outcome}.", part)

    undecided = those("undecided", "neutral")
    blocks = [
        those("FAILED", "bad"),
        summed_up(undecided, "are still undecided") if summary.is_live else undecided,
        summed_up(those("held", "good"), "held"),
    ]
    return Section("Expectations", blocks)
