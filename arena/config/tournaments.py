"""Reading a whole tournament: the top level of a config, and the checks between its keys."""

import itertools
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal
from unicodedata import normalize

from arena.config.agents import match_names, read_agents_and_cohort, read_one_agent
from arena.config.expectations import read_expectations
from arena.config.games import read_game
from arena.config.node import Node, from_python
from arena.config.tuning import read_tune, require_even
from arena.config.validated import (
    Config,
    FormatName,
    NamedSpec,
    Openings,
    Retired,
    SpendingLimit,
    in_sandboxes,
    most_swiss_rounds,
)
from arena.config.validation import validate
from arena.config.yaml_tree import read_yaml, write_yaml
from arena.core.adjudication import Adjudication, Scale
from arena.core.errors import Place, quote, suggest
from arena.core.game import Game
from arena.core.limits import Clock, Limits
from arena.core.messages import counted
from arena.core.options import REQUIRED, OptionError, option, options_of
from arena.core.position import Position
from arena.core.secrets import Secrets
from arena.interchange.position_files import BookLine, OpeningBook, read_position_at
from arena.interchange.students import Cohort
from arena.stats.estimate import Anchor
from arena.stats.sprt import Sprt

MAX_GAMES = 100_000_000
MAX_OPENING_PLIES = 200
MAX_ELO = 10**6
MAX_CONCURRENCY = 256
DEFAULT_GAMES = 100
DEFAULT_SPRT_GAMES = 20_000
MAX_LEAGUE_GAMES = 1_000_000
DEFAULT_LEAGUE_PLIES = 4


@dataclass(frozen=True, kw_only=True)
class TournamentKeys:
    """The top-level keys of a config. One whose default is None may also be left empty."""

    game: Node = option(REQUIRED, 'a tournament needs "game" and "agents"')
    agents: Node = option(REQUIRED, 'a tournament needs "game" and "agents"')
    seed: int = option(0, "the seed of all random choices")
    games_per_pair: int = option(
        0,
        f"the games between each two agents, an even number; by default {DEFAULT_GAMES}, "
        f"or up to {DEFAULT_SPRT_GAMES:,} with `sprt`",
        ge=1,
    )
    format: FormatName = option("round-robin", "who plays whom")
    games: int | None = option(
        None, "how many games a league plays in all", ge=2, le=MAX_LEAGUE_GAMES
    )
    challengers: Node | None = option(None, "the agents that a gauntlet tests")
    rounds: int | None = option(None, "how many rounds a Swiss has", ge=1)
    anchor: Node | None = option(None, "one rating to hold fixed, as `{random: 0}`")
    openings: Node | None = option(None, "where the games start")
    time: Clock | None = option(None, "a clock: `10+0.1`, `40/60`, `{per_move: 0.5}` or `inf`")
    adjudicate: Adjudication | None = option(None, "when the agents' scores end a game")
    move_limit: int | None = option(
        None, "the plies, the opening's included, after which a game is a draw", ge=1
    )
    limits: Limits | None = option(None, "the limits on agents' time and memory")
    concurrency: int | None = option(
        None, "how many games may wait for a language model at once", ge=1, le=MAX_CONCURRENCY
    )
    budget: SpendingLimit | None = option(None, "the tokens or the cost at which the run stops")
    expect: Node | None = option(None, "what must be true of the results")
    sprt: Sprt | None = option(None, "a test that stops the run once it has an answer")
    tune: Node | None = option(None, "what `arena tune` varies")

    def __post_init__(self) -> None:
        require_even("games_per_pair", self.games_per_pair)
        if self.format == "gauntlet" and not self.challengers:
            example = 'as in "challengers: [mine]", or "challengers: [student/*]" for a class'
            raise OptionError(
                "format", f'a gauntlet needs "challengers", a list of names, {example}.'
            )
        if self.format != "gauntlet" and self.challengers:
            message = 'challengers belong to a gauntlet. Add "format: gauntlet".'
            raise OptionError("challengers", message)
        if self.format != "swiss" and self.rounds:
            message = 'rounds belong to "format: swiss". For more games, raise "games_per_pair".'
            raise OptionError("rounds", message)
        if self.format == "league":
            if self.games_per_pair:
                message = 'a league decides how often two agents meet. Give "games", for all.'
                raise OptionError("games_per_pair", message)
            if not self.games:
                raise OptionError("format", 'a league needs "games": how many to play in all.')
            require_even("games", self.games)
        elif self.games:
            message = '"games" belongs to "format: league". Did you mean "games_per_pair"?'
            raise OptionError("games", message)
        if self.sprt and self.format in ("swiss", "knockout", "league"):
            message = f'an SPRT is one match, and not a {self.format}. Remove "sprt" or "format".'
            raise OptionError("sprt", message)


@dataclass(frozen=True, kw_only=True)
class _OpeningsKeys:
    """The keys of a config's `openings`, which asks for random first moves or an opening book."""

    plies: int | None = option(
        None, "how many random moves to make, or where to cut a book", ge=0, le=MAX_OPENING_PLIES
    )
    file: Node | None = option(None, "a book: a file of positions, or of games in PGN")
    order: Literal["sequential", "random"] | None = option(None, "how a book's lines are taken")
    balanced: bool = option(False, "keep only the openings that are drawn under best play")

    def __post_init__(self) -> None:
        if not self.file and self.plies is None:
            raise OptionError("file", 'give "plies" for random openings, or "file" for a book.')
        if not self.file and self.order:
            raise OptionError("order", 'only a book has an order. Add "file", or remove "order".')


def read_config(
    source: str | os.PathLike[str] | Mapping[str, Any], overrides: Mapping[str, Node]
) -> Config:
    """Read a tournament from a YAML file or a dict. `overrides` replace its top-level keys."""
    if isinstance(source, str | os.PathLike):
        root, text = read_yaml(Path(os.path.expanduser(source)))
    else:
        root = from_python(source, Place(path="config"))
        text = write_yaml(root)
    root = _with_overrides(root, overrides)
    keys = validate(root, TournamentKeys)
    game = read_game(keys.game)
    retired: list[Retired] = []
    agents, cohort = read_agents_and_cohort(keys.agents.items("agents"), game, retired.append)
    if retired and keys.format != "league":
        raise retired[0].place.error('only a league has retired agents. Add "format: league".')
    agents = _still_playing(agents, retired)
    if len(agents) < 2 and not retired and not (agents and cohort.without_agents):
        raise keys.agents.error("there is only one agent. Add another for it to play.")
    return _assemble(root, keys, text, game, agents, cohort, retired)


def read_match(game_node: Node, agent_nodes: list[Node], fields: Mapping[str, Node]) -> Config:
    """Return the config for a match between two agents, which may be two copies of one agent.

    `fields` holds any other top-level keys of a config, such as `seed`.
    """
    game = read_game(game_node)
    one, other = (read_one_agent(node, game) for node in agent_nodes)
    other = other.apart_from({one.name, one.identity})
    written = Node({"game": game_node, "agents": Node(agent_nodes, Place()), **fields}, Place())
    root = _with_overrides(written, {})
    keys = validate(root, TournamentKeys)
    return _assemble(root, keys, write_yaml(written), game, [one, other], Cohort())


def read_anchor(node: Node, names: Sequence[str], retired: Sequence[Retired] = ()) -> Anchor:
    """Read a config's `anchor`, which fixes one agent's Elo rating.

    The other ratings are then relative to it. It is written `{NAME: ELO}`, or `NAME=ELO` on one
    line, where NAME is one of `names`, or is `retired`.
    """
    entries = node.value if isinstance(node.value, dict) else {}
    if isinstance(node.value, str) and "=" in node.value:
        name, _, elo = node.value.rpartition("=")  # The name may hold "=" too.
        entries = {name: Node(elo, node.place)}
    if len(entries) != 1:
        raise node.error("give one agent and its rating, as {random: 0}, or random=0 on one line.")
    ((name, rating),) = entries.items()
    by_spelling = {normalize("NFC", each): each for each in names}
    agent = by_spelling.get(wanted := normalize("NFC", name.strip()))
    # Only the run's store knows the full names that a retired sweep or wildcard gave.
    if agent is None and any(e.covers(wanted, None) or wanted.startswith(e.name) for e in retired):
        agent = wanted
    if agent is None:
        raise node.error(f"no agent is named {quote(name)}. {suggest(name, names)}")
    return Anchor(agent, validate(rating, float, ge=-MAX_ELO, le=MAX_ELO))


def read_position_node(node: Node, game: Game[Any], *, stop_at_end: bool = False) -> Position:
    """Read a position that is written in the game's notation, such as FEN, or as a series of moves.

    The moves may be on one line or in a list.
    """
    parts = node.value if isinstance(node.value, list) else [node]
    text = " ".join(part.text("a position") for part in parts if part.value != "")
    return read_position_at(node.place, text, game, stop_at_end=stop_at_end)


def _still_playing(agents: list[NamedSpec], retired: Sequence[Retired]) -> list[NamedSpec]:
    """Return the agents, less those that an entry such as `{name: v1, retired: true}` retires."""
    for entry in retired:
        if entry.is_only_a_name:
            agents = [each for each in agents if not entry.covers(each.name, each.family)]
        elif any(each.name == entry.name for each in agents):
            raise entry.place.error(
                f"two agents are named {quote(entry.name)}, and this one is retired. Give the "
                'new one another "name".'
            )
    return agents


def _with_overrides(root: Node, overrides: Mapping[str, Node]) -> Node:
    """Return the config with the top-level keys in `overrides` replacing its own.

    An optional key that is empty, as when the lines under it are all commented out, is dropped.
    """
    is_optional = {each.name: each.default is None for each in options_of(TournamentKeys)}
    fields = root.fields(is_optional) | dict(overrides)
    kept = {key: node for key, node in fields.items() if not (node.is_null and is_optional[key])}
    return replace(root, value=kept)


def _assemble(
    root: Node,
    keys: TournamentKeys,
    text: str,
    game: Game[Any],
    agents: list[NamedSpec],
    cohort: Cohort,
    retired: Sequence[Retired] = (),
) -> Config:
    """Build the `Config` from the game and agents, checking the keys that depend on them."""
    secrets = Secrets(spec.settings() for spec in (game, *(each.spec for each in agents)))
    agents = [each.hiding(secrets) for each in agents]
    names = [each.name for each in agents]
    absent = [each.name for each in cohort.without_agents]
    challengers = _read_challengers(keys.challengers, names, absent)
    if keys.sprt and len(names) != 2:
        message = f"an SPRT tests one agent against one other, but there are {len(names)}."
        raise root.error_at("sprt", f'{message} Keep two, or remove "sprt".')
    meetings = _possible_meetings(names, frozenset() if keys.sprt else challengers)
    rounds = _swiss_rounds(root, keys.rounds, len(names))
    matches_by_format = {"swiss": rounds * (len(names) // 2), "knockout": len(names) - 1}
    matches = matches_by_format.get(keys.format, len(meetings))
    if keys.games_per_pair * matches > MAX_GAMES:
        message = f"that makes {keys.games_per_pair * matches:,} games. The limit is {MAX_GAMES:,}."
        raise root.error_at("games_per_pair", message)
    if keys.adjudicate and (problem := _adjudication_problem(keys.adjudicate, agents, game)):
        raise root.error_at("adjudicate", problem)
    unpriced = [a.name for a in agents if a.spec.calls_a_server and not a.spec.has_price()]
    if keys.budget and keys.budget.cost and unpriced:
        raise root.error_at(
            "budget",
            f'what {unpriced[0]} costs is not known. Give it a "price", which may be '
            '{input: 0, output: 0}, or give the budget in "tokens".',
        )
    limits = (keys.limits or Limits()).timed_by(keys.time)
    all_meet = matches == len(meetings) and keys.format != "league"
    expectations = (
        read_expectations(keys.expect, names, meetings, absent, all_meet) if keys.expect else ()
    )
    marked = {each.agent for each in expectations if each.points is not None}
    positions = {Path(each.positions_path) for each in expectations if each.positions_path}
    agents = in_sandboxes(agents, marked, positions)
    games = (
        keys.games or keys.games_per_pair or (DEFAULT_SPRT_GAMES if keys.sprt else DEFAULT_GAMES)
    )
    openings = Openings()
    if keys.openings:
        openings = _read_openings(keys.openings, game)
    elif keys.format == "league":
        place = replace(root.place, path="openings")
        openings = Openings(plies=DEFAULT_LEAGUE_PLIES, place=place)
    return Config(
        game=game,
        seed=keys.seed,
        pairs=games // 2,
        agents=tuple(agents),
        challengers=challengers,
        openings=openings,
        limits=replace(limits, move_limit=keys.move_limit, adjudication=keys.adjudicate),
        expectations=expectations,
        text=secrets.hide_in_config(text),
        secrets=secrets,
        sprt=keys.sprt,
        cohort=cohort,
        pairing=keys.format,
        rounds=rounds,
        anchor=read_anchor(keys.anchor, names, retired) if keys.anchor else None,
        tune=read_tune(keys.tune, agents, game) if keys.tune else None,
        concurrency=keys.concurrency,
        budget=keys.budget,
        retired=tuple(retired),
    )


def _read_challengers(
    node: Node | None, names: Sequence[str], absent: Sequence[str]
) -> frozenset[str]:
    """Return the agents that run a gauntlet. A pattern may also match students who are `absent`."""
    if not node:
        return frozenset()
    patterns, known = node.one_or_more("names"), [*names, *absent]
    challengers = frozenset(name for each in patterns for name in match_names(each, known))
    challengers = challengers.intersection(names)
    if len(challengers) == len(names):
        raise node.error("every agent is a challenger, so there is nobody to challenge.")
    return challengers


def _possible_meetings(names: Sequence[str], challengers: frozenset[str]) -> list[tuple[str, str]]:
    """List the pairs of agents that may play each other.

    In a gauntlet, the `challengers` play only the other agents. With no challengers, any two may.
    """
    if not challengers:
        return list(itertools.combinations(names, 2))
    others = [name for name in names if name not in challengers]
    return [(name, other) for name in names if name in challengers for other in others]


def _swiss_rounds(root: Node, rounds: int | None, agents: int) -> int:
    """Return the number of rounds for a Swiss tournament, or raise an error if it is too many.

    By default there are as many as a knockout of these agents would have.
    """
    if rounds is None:
        return (agents - 1).bit_length()
    most = most_swiss_rounds(agents)
    if rounds > most:
        raise root.error_at(
            "rounds",
            f"{agents} agents can play at most {counted(most, 'round')} with no pair meeting "
            f'twice. Use {most} or fewer, or raise "games_per_pair".',
        )
    return rounds


def _read_openings(node: Node, game: Game[Any]) -> Openings:
    if isinstance(node.value, str):
        raise node.expected("{plies: 4}, {file: book.txt} or a list of positions")
    if isinstance(node.value, list):
        listed = tuple(_read_listed_opening(each, game) for each in node.items("positions"))
        return Openings(listed=listed, place=node.place)
    keys = validate(node, _OpeningsKeys)
    book = None
    if keys.file:
        book = OpeningBook(keys.file.path(), keys.file.place, is_shuffled=keys.order == "random")
    return Openings(book=book, plies=keys.plies, balanced=keys.balanced, place=node.place)


def _read_listed_opening(node: Node, game: Game[Any]) -> BookLine:
    if node.value == "" and not node.quoted:
        raise node.error('this entry is empty. Remove it, or write "" for the usual start.')
    return BookLine(read_position_node(node, game, stop_at_end=True), node.place)


def _adjudication_problem(
    rules: Adjudication, agents: Sequence[NamedSpec], game: Game[Any]
) -> str | None:
    """Return why the rules for ending games early do not suit these agents, or None if they do.

    The rules call a draw or a resignation from the scores that the agents report. They are useless
    if an agent's scores would always meet a rule or never could, or if two agents score on
    different scales.
    """
    first_agent_on = {each.spec.score_scale(game): each.name for each in reversed(agents)}
    if set(first_agent_on) == {Scale.NONE}:
        return (
            "games are adjudicated by the agents' scores, but none of these agents gives one. "
            'Add one that does, such as minimax or a UCI engine, or remove "adjudicate".'
        )
    draw, resign = rules.draw, rules.resign
    if draw and (name := first_agent_on.get(Scale.FLAT)):
        return (
            f'{name} scores every unproven position 0, so it always meets the "draw" rule. '
            'Give it a heuristic, or remove "draw".'
        )
    if name := first_agent_on.get(Scale.MEAN_RESULT):
        scale = f"the scores of {name} go from -1 to 1"
        if draw and draw.score >= 1:
            return (
                f'{scale}, so they are always within the "draw" rule\'s {draw.score:g} of 0. '
                'Use a score below 1, such as 0.05, or remove "draw".'
            )
        if resign and resign.score > 1:
            return (
                f'{scale}, so they never fall to the "resign" rule\'s {-resign.score:g}. '
                'Use a score of at most 1, such as 0.95, or remove "resign".'
            )
        has_threshold = any(rule and rule.score for rule in (draw, resign))
        if has_threshold and (other := first_agent_on.get(Scale.POINTS)):
            return (
                f"{scale}, but those of {other} are points, such as centipawns. No one score "
                'means the same on both scales. Remove "adjudicate", or one of the two.'
            )
    return None
