"""Making the test positions of any game, on which a program's convention is tried.

They are picked from random games in which no win is taken while there is another move. So the
games last long, and many positions have few moves, which even a slow search can manage.

Wins in one move, and the blocks that prevent them, are the best questions. A game that has too few,
such as Othello, gets endgames and large gains as well. A wide board, such as gomoku's, also gets
positions in which nearly every cell is filled: there a search is quick, and few moves are legal.
"""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from arena.core.board_layout import Cell
from arena.core.game import Game
from arena.core.position import Position, line_to, state_of
from arena.core.randomness import RandomStream
from arena.core.rules import Heuristic
from arena.plugins.conventions.positions.evidence import Kind, TrialQuestion
from arena.plugins.conventions.positions.lookahead import Lookahead

EACH = 4
"""How many questions of each kind are wanted for each player."""
FEWEST_MOVES = 3
"""With fewer legal moves than this, a right move is too likely to be luck."""
ENDGAME_PLIES = 6
"""Every line of play from an endgame is over within this many plies."""

_TACTICS = Kind.WIN, Kind.RACE, Kind.BLOCK
_MOST_WORK = 30_000
"""The work after which no new game is begun, as `Lookahead` counts it."""
_WORK_OF_A_PROOF = 300
_PLAYOUTS = 3
_MOST_GAMES = 400
_LONGEST_GAME = 120
_LONGEST_PLAYOUT = 24
_ENDINGS = 6
"""How many times the end of a game is played again, to look for an endgame."""
_GAMES_BEFORE_ENDGAMES = 3
"""After this many games, endgames are looked for unless quick wins have proved common."""
_EARLY_PLY = 4
_POSITIONS_WEIGHED = 100
_LINES_WEIGHED = 12_000
"""The most lines of two plies, in all, in the positions among which gains are looked for."""
_CROWDED = 3
"""How many tactics of each kind are wanted on a crowded board, for each player."""
_MOST_CROWDED_BOARDS = 120
_WINDOW = 6
"""Crowded boards differ only within a square with sides of so many cells."""
_PLANTED_LINE = 5
_SPARE_CELLS = 3
_GAINS = 12
"""How many gains are wanted for each player. Each says less than a win does, so there are more."""


@lru_cache(8)
def questions_for(game: Game) -> tuple[TrialQuestion, ...]:
    """Return a game's test positions, which are the same on every call.

    The players and the kinds of question take turns, so the first few are a fair test too.
    """
    return _QuestionMaker(game).make()


class _QuestionMaker:
    """Plays random games, and keeps the positions that make good questions."""

    def __init__(self, game: Game) -> None:
        self._game, self._lookahead, self._random = game, Lookahead(game), RandomStream(0)
        self._kept: defaultdict[tuple[Kind, int], dict[Position, list[Any]]] = defaultdict(dict)
        """For each kind and player, the positions that were kept, with their right moves."""
        self._heuristics = [game.heuristic(name) for name in [*game.heuristics][:2]]
        self._moves_seen: set[Any] = set()
        self._quick_wins_seen = 0
        """How many positions had a winning move among at least `FEWEST_MOVES`."""
        self._quiet: list[Position] = []
        """The positions seen in which neither player is about to win."""

    def make(self) -> tuple[TrialQuestion, ...]:
        """Find the questions, and put them in order."""
        for games in range(1, _MOST_GAMES + 1):
            wins = self._play_a_game()
            self._keep_tactics(wins)
            if games >= _GAMES_BEFORE_ENDGAMES and self._quick_wins_seen < games / 2:
                self._keep_endgames([*wins][-1])
            if self._is_done() or self._lookahead.work > self._most_work():
                break
        self._random.shuffle(self._quiet)
        for player in (0, 1):
            quiet = [each for each in self._quiet if each.player == player]
            # A heuristic is too slow on a wide board.
            if self._count(Kind.RACE) < EACH and not self._lookahead.cells:
                self._keep_gains(quiet)
            self._keep_quiet(quiet)
        groups = []
        for kind in Kind:
            # A slow program is asked only the first few, so the many gains get several turns.
            turns = _GAINS // EACH if kind is Kind.GAIN else 1
            of_players = [
                [self._question(kind, *each) for each in self._kept[kind, player].items()]
                for player in (0, 1)
            ]
            groups += [each[turn::turns] for turn in range(turns) for each in of_players]
        crowded = self._crowded() if self._lookahead.cells else []
        return (*_in_turn(groups), *_in_turn(crowded))

    def _is_done(self) -> bool:
        """Tell whether there are enough tactics, or else enough endgames and any passes."""
        if not self._are_enough(Kind.ENDGAME):
            return self._are_enough(*_TACTICS)
        after_a_pass = [each for each in self._quiet if _has_passed(each)]
        players = {each.player for each in after_a_pass if self._makes_a_quiet_question(each)}
        return not after_a_pass or players == {0, 1}

    def _most_work(self) -> int:
        """Allow more work in a game that proves rich in blocks.

        If its moves are dear to play, that lasts only until each player has every kind of tactic.
        """
        has_all = all(self._kept[kind, player] for kind in _TACTICS for player in (0, 1))
        is_dear = self._game.has_checked_calls
        is_worth_more = self._count(Kind.BLOCK) >= EACH and not (is_dear and has_all)
        return 3 * _MOST_WORK if is_worth_more else _MOST_WORK

    # Playing.

    def _play_a_game(self) -> dict[Position, list[Any]]:
        """Return the unfinished positions of a random game, each with its moves that win at once.

        A player who could have won is blocked half of the time, so that threats come and go.
        """
        position = Position(self._game, self._game.usual_start)
        wins: dict[Position, list[Any]] = {}
        threats: list[Any] = []
        self._moves_seen.update(self._lookahead.legal_moves(state_of(position)))
        played: list[list[Any]] = [[], []]
        last = None
        for _ in range(_LONGEST_GAME):
            moves = self._lookahead.likely_moves(state_of(position))
            self._moves_seen.update(moves)
            lines = self._lines(moves, played[position.player])
            # On a wide board, it saves most of the work to try only the ends of lines.
            hopeful = [move for move in lines if lines[move] >= 2] if lines else moves
            wins[position] = winning = self._lookahead.winning_moves(state_of(position), hopeful)
            self._quick_wins_seen += bool(winning) and len(moves) >= FEWEST_MOVES
            moves = [move for move in moves if move not in winning]
            if not moves or len(winning) > 2:
                break
            blocks = [move for move in moves if move in threats]
            if blocks and self._random.below(2):
                moves = blocks
            elif last in moves and self._random.below(3) == 0:
                moves = [last]  # In Connect Four this fills columns, which leaves few legal moves.
            elif open_lines := {move: lines[move] for move in moves if move in lines}:
                moves = self._natural_moves(open_lines)
            last = self._any_of(moves)
            played[position.player].append(last)
            position, threats = self._after(position, last), winning
            if position.outcome:
                break
        return wins

    def _play_out(self, position: Position) -> Position:
        """Play random moves until the game ends, or for `_LONGEST_PLAYOUT` plies."""
        for _ in range(_LONGEST_PLAYOUT):
            if position.outcome:
                break
            moves = self._lookahead.likely_moves(state_of(position))
            position = self._after(position, self._any_of(moves))
        return position

    def _lines(self, moves: list[Any], played: list[Any]) -> dict[Any, int]:
        """On a wide board, measure the longest line of `played` moves that each move extends."""
        cells = self._lookahead.cells
        own = {cells[move] for move in played if move in cells}
        return {move: _longest_line(own, *cells[move]) for move in moves if move in cells}

    def _natural_moves(self, lines: dict[Any, int]) -> list[Any]:
        """Pick the moves that a person might play on a wide board, from what `_lines` says of them.

        The first is near the centre. Most of the others extend the player's longest line.
        """
        cells, longest = self._lookahead.cells, max(lines.values())
        if longest == 0:
            height, width = map(max, zip(*cells.values(), strict=True))
            central = sorted(lines, key=lambda move: _distance(cells[move], height / 2, width / 2))
            return central[: len(central) // 4 + 1]
        if self._random.below(3) == 0:
            return [*lines]
        return [move for move, length in lines.items() if length == longest]

    def _after(self, position: Position, move: Any) -> Position:
        """Play a move, without naming all of the others as `Position.play` does."""
        state = state_of(position)
        text = self._game.move_text(state, move)
        return Position(self._game, self._lookahead.play(state, move), position, text)

    def _any_of(self, moves: list[Any]) -> Any:
        return moves[self._random.below(len(moves))]

    # Crowding a wide board.

    def _crowded(self) -> list[list[TrialQuestion]]:
        """Return tactics of each kind for each player, on boards with only a few free cells."""
        lookahead = self._lookahead
        # In the pattern XXOO, moved on by two cells in each row, no line is longer than two.
        pattern = {cell: (cell[0] + cell[1] // 2) % 2 for cell in lookahead.cells.values()}
        outside = {cell: side for cell, side in pattern.items() if max(cell) >= _WINDOW}
        frame = self._fill(Position(self._game, self._game.usual_start), outside, last_player=1)
        free = [lookahead.cells[move] for move in lookahead.legal_moves(state_of(frame))]
        found: dict[tuple[Kind, int], list[TrialQuestion]] = {
            (kind, player): [] for kind in _TACTICS for player in (0, 1)
        }
        for _ in range(0 if frame.outcome else _MOST_CROWDED_BOARDS):
            wanted = [group for group in found if len(found[group]) < _CROWDED]
            if not wanted:
                break
            kind, player = self._any_of(wanted)
            sides = {cell: pattern[cell] for cell in free}
            for _ in range(_SPARE_CELLS):
                del sides[self._any_of([*sides])]
            if kind is not Kind.BLOCK:
                self._plant_a_line(sides, player)
            if kind is not Kind.WIN:
                self._plant_a_line(sides, 1 - player)
            position = self._fill(frame, sides, last_player=1 - player)
            if right := self._right_moves_if_crowded(kind, position):
                found[kind, player].append(self._question(kind, position, right))
        return [*found.values()]

    def _plant_a_line(self, sides: dict[Cell, int], player: int) -> None:
        """Give a player all but one of the cells of a line in the window, and leave that free."""
        down, right = self._any_of([(0, 1), (1, 0), (1, 1), (1, -1)])
        lines = [
            [(row + down * step, column + right * step) for step in range(_PLANTED_LINE)]
            for row, column in itertools.product(range(_WINDOW), repeat=2)
        ]
        line = self._any_of([each for each in lines if set(each[-1]) <= set(range(_WINDOW))])
        sides |= dict.fromkeys(line, player)
        del sides[self._any_of(line)]

    def _fill(self, position: Position, sides: dict[Cell, int], last_player: int) -> Position:
        """Let the players fill their cells in turn, from the first player, while both have any."""
        cells = self._lookahead.cells
        shares = [[move for move in cells if sides.get(cells[move]) == side] for side in (0, 1)]
        for share in shares:
            self._random.shuffle(share)
        moves = [*itertools.chain(*zip(*shares, strict=False))]
        for move in moves if last_player else moves[:-1]:
            position = position if position.outcome else self._after(position, move)
        return position

    def _right_moves_if_crowded(self, kind: Kind, position: Position) -> list[Any]:
        """List the right moves, or none if the position is no good question of this kind."""
        if position.outcome or len(position.legal_moves()) > 3 * _SPARE_CELLS:
            return []
        lookahead, state = self._lookahead, state_of(position)
        moves = lookahead.legal_moves(state)
        wins = lookahead.winning_moves(state, moves)
        if bool(wins) == (kind is Kind.BLOCK) or len(moves) < FEWEST_MOVES:
            return []
        return self._right_moves(kind, position, wins, [m for m in moves if m not in wins])

    # Choosing.

    def _keep_tactics(self, wins: dict[Position, list[Any]]) -> None:
        """Keep at most two positions of a game for each kind of tactic and each player."""
        steps = list(itertools.pairwise(wins))
        self._random.shuffle(steps)
        tries: Counter[tuple[Kind, int]] = Counter()
        for position, following in steps:
            is_threatened = wins[following] and following.player != position.player
            if wins[position]:
                kind = Kind.RACE if is_threatened else Kind.WIN
            elif is_threatened:
                kind = Kind.BLOCK
            else:
                self._quiet.append(position)
                continue
            group = kind, position.player
            if tries[group] < 2 and not self._is_ahead(*group) and self._wants(kind, position):
                right = self._right_moves(kind, position, wins[position], wins[following])
                self._keep(kind, position, right)
                tries[group] += 1

    def _is_ahead(self, kind: Kind, player: int) -> bool:
        """Tell whether a wide board's little work is better spent on a scarcer kind of tactic."""
        fewest = min(len(self._kept[each, side]) for each in _TACTICS for side in (0, 1))
        return bool(self._lookahead.cells) and len(self._kept[kind, player]) > fewest + 1

    def _right_moves(
        self, kind: Kind, position: Position, wins: list[Any], threats: list[Any]
    ) -> list[Any]:
        """List the right moves in a position, or none if it makes a poor question of this kind.

        `wins` are the moves that win at once, and `threats` those with which the opponent would.
        """
        lookahead, state, player = self._lookahead, state_of(position), position.player
        others = [move for move in lookahead.likely_moves(state) if move not in wins]
        if len(wins) > 1 or (lookahead.cells and lookahead.winning_moves(state, others)):
            return []
        if kind is Kind.WIN:
            # The move that was played may have hidden a threat, by blocking it.
            is_threatened = len(self._two_safe_moves(position, others)) < 2
            return [] if is_threatened or self._wins_anyway(position, others) else wins
        if lookahead.cells:  # A piece far from a threat cannot stop it, so one such move is enough.
            others = [*(move for move in others if move in threats), *others[:1]]
        safe = self._two_safe_moves(position, [*dict.fromkeys(others)])
        if len(safe) != 1:
            return []
        [block] = safe
        after = lookahead.play(state, block)
        if kind is Kind.RACE:
            return [] if lookahead.forces_win(after, player, _WORK_OF_A_PROOF) else wins
        work = _WORK_OF_A_PROOF * (1 if lookahead.cells else 4)
        # A player who sees that the game is lost anyway has no reason to block.
        return [] if lookahead.forces_win(after, 1 - player, work) else [block]

    def _two_safe_moves(self, position: Position, moves: list[Any]) -> list[Any]:
        """List the first two of these moves after which the opponent cannot win at once."""
        lookahead, state, opponent = self._lookahead, state_of(position), 1 - position.player
        safe = (
            m for m in moves if not lookahead.wins_within(lookahead.play(state, m), opponent, 1)
        )
        return list(itertools.islice(safe, 2))

    def _wins_anyway(self, position: Position, moves: list[Any]) -> bool:
        """Tell whether a player is so far ahead that these moves seem to win too, only later."""
        lookahead, player = self._lookahead, position.player
        tried = [self._after(position, self._any_of(moves)) for _ in range(_PLAYOUTS)]
        if any(lookahead.forces_win(state_of(each), player, _WORK_OF_A_PROOF) for each in tried):
            return True
        return all(lookahead.has_won(state_of(self._play_out(each)), player) for each in tried)

    def _keep_endgames(self, last: Position) -> None:
        """Play the end of a game in several ways, and keep positions with one winning move."""
        lookahead = self._lookahead
        moves = lookahead.legal_moves(state_of(last))
        if not any(lookahead.is_over(lookahead.play(state_of(last), move)) for move in moves):
            return
        ends = [self._play_out(line_to(last, 2 * ENDGAME_PLIES)[0]) for _ in range(_ENDINGS)]
        self._quiet += (
            each for end in ends for each in line_to(end, ENDGAME_PLIES)[:-1] if _has_passed(each)
        )
        if len({end.outcome for end in ends}) == 1:
            return  # One player is so far ahead that no move matters.
        for end in ends:
            for each in reversed(line_to(end, ENDGAME_PLIES)[:-1]):
                if self._wants(Kind.ENDGAME, each):
                    right = lookahead.only_win(state_of(each), ENDGAME_PLIES)
                    if right and (self._is_plain(each, *right)):
                        self._keep(Kind.ENDGAME, each, right)

    def _is_plain(self, position: Position, move: Any) -> bool:
        """Tell whether searches of one ply and two find a move by the game's second heuristic.

        That is a plain count, such as of discs. Programs are tried at a small depth, where an
        endgame that needs a deep search would be got right only by luck.
        """
        return all(
            self._lookahead.gain(state_of(position), heuristic, plies).move == move
            for heuristic in self._heuristics[1:]
            for plies in (1, 2)
        )

    def _keep_gains(self, positions: list[Position]) -> None:
        """Keep those of one player's positions that have the largest gains.

        Programs differ in what they value, such as corners or discs. So the game's first two
        heuristics take turns to pick, and the first, which is the better, picks twice as many.
        """
        weighed: list[Position] = []
        lines = 0
        for position in positions:
            has_room = len(weighed) < _POSITIONS_WEIGHED and lines < _LINES_WEIGHED
            if has_room and self._wants(Kind.GAIN, position):
                weighed.append(position)
                lines += len(self._lookahead.legal_moves(state_of(position))) ** 2
        picks = [self._largest_gains(weighed, heuristic) for heuristic in self._heuristics]
        turns = itertools.zip_longest(*picks[:1], *picks)
        for position, move in filter(None, itertools.chain.from_iterable(turns)):
            self._keep(Kind.GAIN, position, [move])

    def _keep_quiet(self, positions: list[Position]) -> None:
        """Keep some of one player's positions in which nothing is forced.

        One comes after a pass, if any does, and one is early in the game. The others have the
        fewest legal moves, so that a program that misreads the board is unlikely to hit on one.
        """
        if self._lookahead.cells:
            crowded = sorted(positions, key=lambda each: -len(each.history))
        else:
            crowded = sorted(positions, key=self._chance_legal)
        early = sorted(positions, key=lambda each: abs(len(each.history) - _EARLY_PLY))
        for choices, most in ((filter(_has_passed, positions), 1), (early, 1), (crowded, EACH)):
            for position in itertools.islice(filter(self._makes_a_quiet_question, choices), most):
                self._kept[Kind.QUIET, position.player][position] = []

    def _makes_a_quiet_question(self, position: Position) -> bool:
        if not self._wants(Kind.QUIET, position):
            return False
        moves = self._lookahead.likely_moves(state_of(position))
        can_win = self._lookahead.winning_moves(state_of(position), moves)
        return not can_win and len(self._two_safe_moves(position, moves)) == 2

    def _chance_legal(self, position: Position) -> float:
        legal = self._lookahead.legal_moves(state_of(position))
        return len(legal) / len(self._moves_seen.union(legal))

    def _largest_gains(
        self, positions: list[Position], heuristic: Heuristic
    ) -> Iterator[tuple[Position, Any]]:
        """Yield positions in which one move gains more than any other, the largest gain first.

        Looking at the replies is dear, so it is done only for a gain that is about to be used.
        """
        gains = {each: self._lookahead.gain(state_of(each), heuristic, 1) for each in positions}
        largest = sorted(positions, key=lambda each: -gains[each].lead)[: len(positions) // 2]
        for position in largest:
            if gains[position].lead > 0 and self._wants(Kind.GAIN, position):
                deeper = self._lookahead.gain(state_of(position), heuristic, 2)
                if deeper.move == gains[position].move and deeper.lead >= gains[position].lead / 2:
                    yield position, deeper.move

    def _count(self, kind: Kind) -> int:
        return len(self._kept[kind, 0]) + len(self._kept[kind, 1])

    def _are_enough(self, *kinds: Kind) -> bool:
        return all(len(self._kept[kind, player]) >= EACH for kind in kinds for player in (0, 1))

    def _wants(self, kind: Kind, position: Position) -> bool:
        """Tell whether another question of this kind is needed, and the position could be one."""
        if len(self._kept[kind, position.player]) >= (_GAINS if kind is Kind.GAIN else EACH):
            return False
        if any(position in kept for kept in self._kept.values()):
            return False
        moves = self._lookahead.legal_moves(state_of(position))
        # Positions after a pass are rare, and so are Kalah's endgames: two moves have to do.
        work_for_each = self._lookahead.work / (self._count(kind) + 2)
        is_scarce = kind is Kind.ENDGAME and work_for_each > _MOST_WORK / 10
        is_scarce |= kind is Kind.QUIET and _has_passed(position)
        fewest = 2 if is_scarce else FEWEST_MOVES
        return len(moves) >= fewest and not _is_symmetric(position)

    def _keep(self, kind: Kind, position: Position, right: list[Any]) -> None:
        """Keep a question, unless it has no right move or too many like it have the same one."""
        kept = self._kept[kind, position.player]
        most_alike = 3 if kind is Kind.GAIN else 1
        if right and [*kept.values()].count(right) < most_alike and self._wants(kind, position):
            kept[position] = right

    def _question(self, kind: Kind, position: Position, right: list[Any]) -> TrialQuestion:
        texts = frozenset(self._game.move_text(state_of(position), move) for move in right)
        return TrialQuestion(position, kind, texts, self._chance_legal(position), self._lookahead)


def _in_turn(groups: list[list[TrialQuestion]]) -> list[TrialQuestion]:
    """List the first question of each group, then the second of each, and so on."""
    return [*filter(None, itertools.chain(*itertools.zip_longest(*groups)))]


def _is_symmetric(position: Position) -> bool:
    """Tell whether a board looks the same when it is mirrored, or turned half-way round."""
    rows = [tuple(row) for row in position.board]
    mirrored = [row[::-1] for row in rows]
    transposed = list(zip(*rows, strict=False))
    return len(rows) > 1 and rows in (rows[::-1], mirrored, mirrored[::-1], transposed)


def _has_passed(position: Position) -> bool:
    return "pass" in position.history


def _distance(cell: tuple[int, int], row: float, column: float) -> float:
    return abs(cell[0] - row) + abs(cell[1] - column)


def _longest_line(own: set[tuple[int, int]], row: int, column: int) -> int:
    """Count the cells of `own` in the longest unbroken line that leads away from a cell."""
    longest = 0
    for down, right in itertools.product((-1, 0, 1), repeat=2):
        length = 0
        while (down or right) and (row + down * (length + 1), column + right * (length + 1)) in own:
            length += 1
        longest = max(longest, length)
    return longest
