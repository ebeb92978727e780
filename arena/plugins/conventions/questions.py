"""Making the test positions of any game, on which a program's convention is tried.

They are picked from random games in which no win is taken while there is another move. So the
games last long, and many positions have few moves, which even a slow search can manage.

Wins in one move, and the blocks that prevent them, are the best questions. A game that has too few,
such as Othello, gets endgames and large gains as well.
"""

import itertools
from collections import Counter, defaultdict
from functools import lru_cache
from typing import Any

from arena.core.game import Game
from arena.core.position import Position, line_to, state_of
from arena.core.randomness import RandomStream
from arena.plugins.conventions.evidence import Kind, Question
from arena.plugins.conventions.lookahead import Lookahead

EACH = 4
"""How many questions of each kind are wanted for each player."""
FEWEST_MOVES = 3
"""With fewer legal moves than this, a right move is too likely to be luck."""
ENDGAME_PLIES = 6
"""Every line of play from an endgame is over within this many plies."""

_TACTICS = Kind.WIN, Kind.RACE, Kind.BLOCK
_MOST_WORK = 40_000
"""The work after which no new game is begun, as `Lookahead` counts it."""
_WORK_OF_A_PROOF = 300
_PLAYOUTS = 3
_MOST_GAMES = 100
_LONGEST_GAME = 120
_LONGEST_PLAYOUT = 24
_ENDINGS = 6
"""How many times the end of a game is played again, to look for an endgame."""
_POSITIONS_WEIGHED = 40
"""The number of each player's positions among which the largest gains are looked for."""


@lru_cache(8)
def questions_for(game: Game) -> tuple[Question, ...]:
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
        self._moves_seen: set[Any] = set()
        self._quiet: list[Position] = []
        """The positions seen in which neither player is about to win."""

    def make(self) -> tuple[Question, ...]:
        """Find the questions, and put them in order."""
        for _ in range(_MOST_GAMES):
            is_done = self._are_enough(*_TACTICS) or self._are_enough(Kind.ENDGAME)
            if is_done or self._lookahead.work > _MOST_WORK:
                break
            wins = self._play_a_game()
            self._keep_tactics(wins)
            if not self._count(Kind.BLOCK):
                self._keep_endgames([*wins][-1])
        self._random.shuffle(self._quiet)
        has_tactics = self._count(Kind.BLOCK) >= EACH and self._count(Kind.RACE) > 0
        for player in (0, 1):
            if has_tactics:
                self._kept[Kind.ENDGAME, player].clear()
            else:
                self._keep_quiet([each for each in self._quiet if each.player == player])
        groups = [self._questions(kind, player) for kind in Kind for player in (0, 1)]
        return tuple(filter(None, itertools.chain(*itertools.zip_longest(*groups))))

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
        for _ in range(_LONGEST_GAME):
            moves = self._lookahead.likely_moves(state_of(position))
            self._moves_seen.update(moves)
            wins[position] = winning = self._lookahead.winning_moves(state_of(position), moves)
            moves = [move for move in moves if move not in winning]
            if not moves or len(winning) > 2:
                break
            blocks = [move for move in moves if move in threats]
            if blocks and self._random.below(2):
                moves = blocks
            elif self._lookahead.cells:
                moves = self._natural_moves(moves, played[position.player])
            move = self._any_of(moves)
            played[position.player].append(move)
            position, threats = self._after(position, move), winning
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

    def _natural_moves(self, moves: list[Any], played: list[Any]) -> list[Any]:
        """Pick the moves that a person might play on a wide board, having `played` these before.

        The first is near the centre. Most of the others extend a line of the player's own pieces.
        """
        cells = self._lookahead.cells
        moves = [move for move in moves if move in cells] or moves
        if not played:
            height, width = map(max, zip(*cells.values(), strict=True))
            moves.sort(key=lambda move: _distance(cells.get(move, (0, 0)), height / 2, width / 2))
            return moves[: len(moves) // 4 + 1]
        own = {cells[move] for move in played if move in cells}
        lengths = {move: _longest_line(own, *cells[move]) for move in moves if move in cells}
        longest = max(lengths.values(), default=0)
        extending = [move for move, length in lengths.items() if length == longest]
        return extending if extending and self._random.below(3) else moves

    def _after(self, position: Position, move: Any) -> Position:
        """Play a move, without naming all of the others as `Position.play` does."""
        state = state_of(position)
        text = self._game.move_text(state, move)
        return Position(self._game, self._lookahead.play(state, move), position, text)

    def _any_of(self, moves: list[Any]) -> Any:
        return moves[self._random.below(len(moves))]

    # Choosing.

    def _keep_tactics(self, wins: dict[Position, list[Any]]) -> None:
        """Keep at most one position of a game for each kind of tactic and each player."""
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
            if tries[group] < 2 and self._wants(kind, position):
                right = self._right_moves(kind, position, wins[position])
                tries[group] += 2 if self._keep(kind, position, right) else 1

    def _right_moves(self, kind: Kind, position: Position, wins: list[Any]) -> list[Any]:
        """List the right moves in a position, or none if it makes a poor question of this kind."""
        lookahead, state, player = self._lookahead, state_of(position), position.player
        others = [move for move in lookahead.likely_moves(state) if move not in wins]
        if len(wins) > 1:
            return []
        if kind is Kind.WIN:
            return [] if self._wins_anyway(position, others) else wins
        safe = []
        for move in others:
            if not lookahead.wins_within(after := lookahead.play(state, move), 1 - player, plies=1):
                safe.append((move, after))
            if len(safe) > 1:
                return []
        if not safe:
            return []
        block, after = safe[0]
        if kind is Kind.RACE:
            return [] if lookahead.forces_win(after, player, _WORK_OF_A_PROOF) else wins
        # A player who sees that the game is lost anyway has no reason to block.
        return [] if lookahead.forces_win(after, 1 - player, 4 * _WORK_OF_A_PROOF) else [block]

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
        for _ in range(_ENDINGS):
            position = self._play_out(line_to(last, 2 * ENDGAME_PLIES)[0])
            for each in reversed(line_to(position, ENDGAME_PLIES)[:-1]):
                if self._wants(Kind.ENDGAME, each):
                    right = lookahead.only_win(state_of(each), ENDGAME_PLIES)
                    self._keep(Kind.ENDGAME, each, right)

    def _keep_quiet(self, positions: list[Position]) -> None:
        """Keep those of one player's positions that have the largest gains, and some others."""
        wanted = (each for each in positions if self._wants(Kind.GAIN, each))
        weighed = list(itertools.islice(wanted, _POSITIONS_WEIGHED))
        if not self._lookahead.cells:  # A heuristic is too slow on a wide board.
            for position, move in self._largest_gains(weighed):
                self._keep(Kind.GAIN, position, [move])
        # Early positions are kept, as a program may treat the opening in a way of its own.
        for position in sorted(weighed, key=lambda each: len(each.history))[::3]:
            if self._wants(Kind.QUIET, position):
                self._kept[Kind.QUIET, position.player][position] = []

    def _largest_gains(self, positions: list[Position]) -> list[tuple[Position, Any]]:
        """List the positions in which one move gains the most over the others, each with its move.

        Looking at the replies is dear, so it is done only where the gain looks large without them.
        """
        gains = {each: self._lookahead.gain(state_of(each), plies=1) for each in positions}
        likely = sorted(positions, key=lambda each: -gains[each].lead)[: 3 * EACH]
        leads = {}
        for position in likely:
            first, deeper = gains[position], self._lookahead.gain(state_of(position), plies=2)
            if first.move == deeper.move and (lead := min(first.lead, deeper.lead)) > 0:
                leads[position] = lead
        return [(each, gains[each].move) for each in sorted(leads, key=lambda each: -leads[each])]

    def _count(self, kind: Kind) -> int:
        return len(self._kept[kind, 0]) + len(self._kept[kind, 1])

    def _are_enough(self, *kinds: Kind) -> bool:
        return all(len(self._kept[kind, player]) >= EACH for kind in kinds for player in (0, 1))

    def _wants(self, kind: Kind, position: Position) -> bool:
        """Tell whether another question of this kind is needed, and the position could be one."""
        if len(self._kept[kind, position.player]) >= (2 * EACH if kind is Kind.GAIN else EACH):
            return False
        if any(position in kept for kept in self._kept.values()):
            return False
        moves = self._lookahead.legal_moves(state_of(position))
        # Where endgames prove hard to find, as in Kalah, a choice of two moves has to do.
        is_scarce = kind is Kind.ENDGAME and self._lookahead.work > _MOST_WORK // 4
        fewest = 2 if is_scarce else FEWEST_MOVES
        return len(moves) >= fewest and not _is_symmetric(position)

    def _keep(self, kind: Kind, position: Position, right: list[Any]) -> bool:
        """Keep a question, unless it has no right move or too many like it have the same one."""
        kept = self._kept[kind, position.player]
        most_alike = 2 if kind is Kind.GAIN else 1
        if right and [*kept.values()].count(right) < most_alike and self._wants(kind, position):
            kept[position] = right
        return position in kept

    def _questions(self, kind: Kind, player: int) -> list[Question]:
        questions = []
        for position, right in self._kept[kind, player].items():
            state = state_of(position)
            texts = frozenset(self._game.move_text(state, move) for move in right)
            legal = self._lookahead.legal_moves(state)
            chance_legal = len(legal) / len(self._moves_seen.union(legal))
            questions.append(Question(position, kind, texts, chance_legal, self._lookahead))
        return questions


def _is_symmetric(position: Position) -> bool:
    """Tell whether a board looks the same when it is mirrored, or turned half-way round."""
    rows = [tuple(row) for row in position.board]
    mirrored = [row[::-1] for row in rows]
    transposed = list(zip(*rows, strict=False))
    return len(rows) > 1 and rows in (rows[::-1], mirrored, mirrored[::-1], transposed)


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
