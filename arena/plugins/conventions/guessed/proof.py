"""The evidence without which a guess is not played.

A wrong guess makes a program look worse or better than it is, so legal moves are not enough. A
guess must agree with all that the program's text says of the call. It is then played if one of
three things was seen:

1. The program hardly ever errs. Only if it takes every win and makes every block may a value be
   invented.
2. In both seats its search plays a legal move, and then a legal reply.
3. Every value is the one that its text suggests, and no other likely call would change its moves.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

from arena.core.game import Game
from arena.core.messages import listed
from arena.core.position import line_to
from arena.plugins.conventions.convention import (
    Convention,
    Notation,
    Origin,
    Role,
    Shape,
    Style,
    replays_in,
    values_in,
    variables_set_by,
)
from arena.plugins.conventions.playing.boards import CHESS_SHAPES
from arena.plugins.conventions.playing.calling import ask
from arena.plugins.conventions.playing.options import given_by_name, with_options
from arena.plugins.conventions.positions.evidence import SIGNIFICANCE
from arena.plugins.conventions.positions.questions import questions_for
from arena.plugins.conventions.program import vocabulary as words
from arena.plugins.conventions.program.introspection import as_written
from arena.plugins.conventions.program.outline import ProgramOutline
from arena.plugins.conventions.program.reach import Reach
from arena.plugins.conventions.trying.arguments import tells_the_mover
from arena.plugins.conventions.trying.attempts import Attempt, gets_no_reply
from arena.plugins.conventions.trying.candidates import Candidate
from arena.plugins.conventions.trying.doubts import (
    Doubt,
    doubt_about_guesses,
    doubt_about_reading,
    doubt_about_state,
)
from arena.plugins.conventions.trying.racing import DEPTH
from arena.plugins.conventions.trying.trials import Trials
from arena.plugins.conventions.trying.watching import RuleWatcher, Tried

_WORK_FOR_WATCHING = 200_000
_MOST_WATCHED = 6
_FIRST_PLY_WATCHED = 2
_WATCHED_FOR_EACH_PLAYER = 3
_FAULTS_THAT_COUNT = 2
_STYLE_OF_AN_INDEX = {
    Shape.FLAT: Style.INDEX,
    Shape.ROWS: Style.ROW_COLUMN,
    Shape.COLUMNS: Style.COLUMN_ROW,
}


class Proof:
    """Weighs the evidence for guesses about one program."""

    def __init__(self, outline: ProgramOutline, trials: Trials, game: Game) -> None:
        self._outline, self._trials, self._game = outline, trials, game
        self._follows_the_rules = cache(self._is_seen_to_follow_the_rules)

    def best_of(self, agent: Candidate, attempts: Sequence[Attempt]) -> Attempt:
        """Return the first of a function's conventions, or the first in which its search works."""
        first = attempts[0]
        if not agent.searches or first.hardly_errs or first.wrong_side:
            return first
        sound = [each for each in attempts if each.fits and not each.choice.is_against_file]
        return next(filter(self._follows_the_rules, sound[:_MOST_WATCHED]), first)

    def doubt_about(
        self, agent: Candidate, best: Attempt, rivals: Sequence[Attempt]
    ) -> Doubt | None:
        """Return what is lacking in the evidence for a function's best convention, if anything."""
        name = agent.name
        if doubt := doubt_about_state(name, best) or self._unlike_the_file(agent, best):
            return doubt
        # A variable may hold a good move that is not the program's, such as the first it tries.
        # And a function that only clears the board seems to have made a winning move first.
        is_plain = best.convention.reading.origin is Origin.ANSWER
        if best.fails_at_the_start and not (best.is_flawless and is_plain):
            return Doubt(f"gave no first move when {name} was called", "board")
        if best.has_faultless_tactics:
            return None
        if best.choice.guesses:
            return doubt_about_guesses(name, best)
        if agent.searches and not best.hardly_errs and not self._follows_the_rules(best):
            reason = (
                f"was not seen to try a legal move and a legal reply when {name} was called, so "
                "Arena may have shown it the board, or its side, in the wrong way"
            )
            return Doubt(reason, "board")
        if not agent.searches and (doubt := self._doubt_without_a_search(agent, best)):
            return doubt
        if best.is_skilled:
            return None
        if best.is_read_by_chance or _reads_a_constant(best):
            return doubt_about_reading(name)
        for rival in rivals:
            doubt = _doubt_from_rival(name, best, rival)
            if doubt and (not agent.searches or self._follows_the_rules(rival)):
                return doubt
        return None

    def _unlike_the_file(self, agent: Candidate, best: Attempt) -> Doubt | None:
        """Return a doubt if a guess may put right a bug in the program's own call."""
        if best.choice.is_against_file:
            reason = f"plays soundly only if {agent.name} is called unlike in the file"
            return Doubt(reason, "arguments", is_in_the_file=True)
        form, reading = best.convention.board, best.convention.reading
        style = reading.notation.style
        if style not in (Style.COLUMN, *_STYLE_OF_AN_INDEX.values()) or form.border or form.keys:
            return None
        index = Notation(_STYLE_OF_AN_INDEX.get(form.shape, style), form.base)
        is_off_by_one = reading.notation.base != index.base
        is_swapped = {style, index.style} == {Style.ROW_COLUMN, Style.COLUMN_ROW}
        if not (is_off_by_one or is_swapped) or reading.origin is not Origin.ANSWER:
            return None
        if replays_in(best.convention):
            return None  # It has no board of Arena's making to index.
        if not self._outline.plays_answer_of(agent.bare_name, unaltered=True):
            return None
        how = "off by one" if is_off_by_one else "the other way round"
        reason = f"makes its move with the answer of {agent.name}, but that seems to be {how}"
        return Doubt(reason, "answer", is_in_the_file=True)

    def _is_seen_to_follow_the_rules(self, attempt: Attempt) -> bool:
        """Tell whether a search is seen to play a legal move and a legal reply, in both seats."""
        convention = attempt.convention
        if convention.board.shape in CHESS_SHAPES or Role.OBSERVATION in convention.arguments:
            return True  # The board and the side are given as python-chess or Kaggle defines.
        keeps_its_board = bool(replays_in(convention))  # Arena may be unable to read that.
        if keeps_its_board and (attempt.alternates or attempt.evidence.takes_every_win):
            return True
        # Some searches never get to a reply, by design or by a bug of their own.
        moves_twice = any(map(gets_no_reply, attempt.tried.values()))
        needs_a_reply = moves_twice or keeps_its_board or not attempt.choice.has_its_mark
        return all(self._watch(convention, player, needs_a_reply) for player in (0, 1))

    def _watch(self, convention: Convention, player: int, needs_a_reply: bool) -> bool:
        """Tell whether a search is seen to follow the rules in one seat."""
        code = self._outline.modules[0]
        # A search of depth 1 has no reply to show, so it is watched at depth 2.
        ones = [name for name, value in given_by_name(code, convention).items() if value == 1]
        limits = filter(self._outline.limits_search, ones)
        convention = with_options(code, convention, dict.fromkeys(limits, 2))
        asked = [each.position for each in questions_for(self._game)]
        line = line_to(max(asked, key=lambda each: len(each.history)))
        # Later in a game, a wrong rule may give a right move: a piece dropped upwards, say.
        positions = [each for each in line[_FIRST_PLY_WATCHED:] if each.player == player]
        for position in positions[:_WATCHED_FOR_EACH_PLAYER]:
            watcher = RuleWatcher(code, convention, position)
            call = partial(ask, code, convention, position, watches_changes=False)
            self._trials.run(call, _WORK_FOR_WATCHING, DEPTH, watch=watcher.look)
            if watcher.has_seen_a_reply or (watcher.has_seen_a_move and not needs_a_reply):
                return True
        return False

    def _doubt_without_a_search(self, agent: Candidate, best: Attempt) -> Doubt | None:
        """Return a doubt if a simple player may have the wrong mark, or lack what it has learnt."""
        if not best.is_skilled:
            if tables := self._filled_elsewhere(agent, best.convention):
                reason = (
                    f"shows no skill when {agent.name} is called, perhaps because it expects "
                    f"{listed(tables)} to be filled first, as by training"
                )
                return Doubt(reason, "arguments")
            return None
        # A program that only blocks would seem to take wins if its marks were swapped.
        convention = best.convention
        tries_its_mark = any(Tried.OWN in each for each in best.tried.values())
        uses_its_mark = tries_its_mark or convention.reading.notation.style is Style.BOARD
        is_told = replays_in(convention) or tells_the_mover(convention)
        if best.hardly_errs or best.choice.has_its_mark or uses_its_mark or is_told:
            return None
        return Doubt(f"was not seen to play the mark that Arena gave {agent.name}", "marks")

    def _filled_elsewhere(self, agent: Candidate, convention: Convention) -> list[str]:
        """List the variables that a function reads, and that functions which never ran fill."""
        outline = self._outline
        ran = {agent.bare_name, "__init__", ""}
        ran |= {as_written(each.method) for each in replays_in(convention)}
        ran = ran.union(*map(outline.reach, ran - {""}))
        others = outline.definitions.keys() - ran
        filled = {name for each in others for name in outline.filled_in(each)}
        filled |= {name for name, at in outline.assignments.items() if others & {f for _, f in at}}
        reach = Reach(outline.modules, [agent.bare_name])
        read = {*map(as_written, reach.attributes), *(name for _, name in reach.variables)}
        tables = (read & filled) - {as_written(path) for path, _ in variables_set_by(convention)}
        return sorted(n for n in tables if n not in words.BOARD and outline.starts_empty(n))


def _reads_a_constant(attempt: Attempt) -> bool:
    """Tell whether the part of the answer that is read never changes, as in `return column, 0`."""
    is_a_part = bool(attempt.convention.reading.path)
    return is_a_part and len(set(attempt.moves.values()) - {None}) == 1


def _doubt_from_rival(name: str, best: Attempt, rival: Attempt) -> Doubt | None:
    """Return a doubt if a weak program might just as well be meant to follow another convention."""
    part = _part_that_differs(best.convention, rival.convention)
    if rival.choice.is_against_file:
        is_better = rival.is_skilled and rival.evidence.is_clearly_better_than(best.evidence)
        if not is_better or best.evidence.chance < SIGNIFICANCE:
            return None
        part = part or "marks"
        return Doubt(f"plays well only if {name} gets other {part} than the file gives it", part)
    is_as_likely = rival.cost <= best.cost and rival.evidence.illegal <= best.evidence.illegal
    plays_better = part != "marks" and rival.faults + _FAULTS_THAT_COUNT <= best.faults
    if not part or not (is_as_likely or plays_better) or rival.plays_as(best):
        return None
    if best.evidence.is_clearly_better_than(rival.evidence):
        return None
    return Doubt(f"gave no moves that settle the {part} of {name}, on which its play depends", part)


def _part_that_differs(one: Convention, other: Convention) -> str:
    """Name a part in which two conventions differ, or return "" if both mean the same."""
    form, other_form = one.board, other.board
    if replace(form, marks=other_form.marks, is_relative=other_form.is_relative) != other_form:
        return "board"
    if one.reading != other.reading:
        return "answer"
    if replace(one, board=other_form) != other:
        return "arguments"
    # A program that is told its own mark can play under either.
    is_told = any(value is Role.MOVER for value in values_in(one))
    return "" if is_told and set(form.marks) == set(other_form.marks) else "marks"
