"""The test positions on which conventions are tried, and what the answers to them show."""

import math
import random
from collections import Counter
from itertools import islice

import pytest

import arena
from arena.core.position import game_of
from arena.plugins.conventions.positions.evidence import Evidence, Kind, TrialVerdict
from arena.plugins.conventions.positions.questions import questions_for

GAMES = ["tic-tac-toe", "connect-four", "othello", "kalah", "gomoku:size=9"]


def questions(name, *kinds):
    found = questions_for(game_of(arena.position(name)))
    return [each for each in found if not kinds or each.kind in kinds]


def wins_at_once(position):
    ends = {move: position.play(move).outcome for move in position.legal_moves()}
    return {move for move, end in ends.items() if end and end.winner == position.player}


def safe_moves(position):
    return {move for move in position.legal_moves() if not wins_at_once(position.play(move))}


def is_won_by(player, position):
    if position.outcome:
        return position.outcome.winner == player
    results = (is_won_by(player, position.play(move)) for move in position.legal_moves())
    return any(results) if position.player == player else all(results)


def careful(position):
    """Take a win, or else block, or else play the first move."""
    return min(wins_at_once(position) or safe_moves(position) or position.legal_moves())


def evidence_of(player, name):
    return Evidence.of((each, player(each.position)) for each in questions(name))


@pytest.mark.parametrize("name", GAMES)
def test_each_player_has_questions_that_real_games_reach(name):
    players = Counter(each.position.player for each in questions(name) if each.right)
    assert min(players[0], players[1]) >= 5
    for each in questions(name):
        assert arena.position(name, " ".join(each.position.history)) == each.position


def test_the_questions_are_the_same_every_time():
    game = game_of(arena.position("connect-four"))
    again = questions_for.__wrapped__(game)
    assert [each.position for each in again] == [each.position for each in questions_for(game)]


@pytest.mark.parametrize(
    "name", ["tic-tac-toe", "connect-four", pytest.param("gomoku", marks=pytest.mark.exhaustive)]
)
def test_wins_and_blocks_are_what_the_rules_say(name):
    tactics = questions(name, Kind.WIN, Kind.RACE, Kind.BLOCK)
    assert len({(each.kind, each.position.player) for each in tactics}) == 6
    for each in tactics:
        wins, safe = wins_at_once(each.position), safe_moves(each.position)
        if each.kind is Kind.BLOCK:
            assert (wins, safe) == (set(), each.right)
        else:
            assert wins == each.right
            assert (len(safe - wins) == 1) == (each.kind is Kind.RACE)


@pytest.mark.slow
def test_chess_has_mates_in_one_for_both_players():
    mates = questions("chess", Kind.WIN)
    assert {each.position.player for each in mates} == {0, 1}
    assert all(wins_at_once(each.position) == each.right for each in mates)


@pytest.mark.parametrize("name", ["othello", "kalah"])
def test_an_endgame_has_one_winning_move(name):
    endgames = questions(name, Kind.ENDGAME)
    assert {each.position.player for each in endgames} == {0, 1}
    for each in endgames:
        position = each.position
        moves = position.legal_moves()
        assert {m for m in moves if is_won_by(position.player, position.play(m))} == each.right


def test_a_slower_win_is_no_evidence_against_and_a_lost_win_is():
    verdicts = Counter()
    for each in questions("tic-tac-toe", Kind.WIN, Kind.RACE):
        position = each.position
        for move in set(position.legal_moves()) - each.right:
            still_wins = is_won_by(position.player, position.play(move))
            assert each.verdict(move) is (TrialVerdict.LEGAL if still_wins else TrialVerdict.WRONG)
            verdicts[each.verdict(move)] += 1
        assert each.verdict(position.history[0]) is each.verdict(None) is TrialVerdict.ILLEGAL
    assert verdicts[TrialVerdict.WRONG] > 0


@pytest.mark.parametrize("name", ["tic-tac-toe", "connect-four", "gomoku:size=9"])
def test_each_player_has_positions_in_which_nothing_is_forced(name):
    quiet = [each.position for each in questions(name, Kind.QUIET)]
    assert {position.player for position in quiet} == {0, 1}
    assert not any(map(wins_at_once, quiet))
    for position in quiet:
        safe = (m for m in position.legal_moves() if not wins_at_once(position.play(m)))
        assert len(list(islice(safe, 2))) == 2


def test_each_player_of_othello_has_a_position_that_comes_after_a_pass():
    positions = [each.position for each in questions("othello")]
    assert {each.player for each in positions if "pass" in each.history} == {0, 1}


def test_connect_four_has_enough_full_columns_to_show_a_player_that_never_looks():
    evidence = evidence_of(lambda position: position.legal_moves()[0], "connect-four")
    assert evidence.illegal == 0
    assert evidence.chance_legal < 0.001


@pytest.mark.parametrize("name", ["tic-tac-toe", "connect-four"])
def test_a_careful_player_is_told_from_one_that_blocks_when_it_could_win(name):
    def swapped(position):
        blocks = safe_moves(position) - wins_at_once(position)
        return blocks.pop() if len(blocks) == 1 else careful(position)

    sound, mistaken = evidence_of(careful, name), evidence_of(swapped, name)
    assert (sound.illegal, sound.wrong) == (0, 0)
    assert sound.chance < 1e-9
    assert sound.is_clearly_better_than(mistaken)
    assert not mistaken.is_clearly_better_than(sound)
    assert not sound.is_clearly_better_than(sound)
    assert [each.takes_every_win for each in (sound, mistaken)] == [True, False]


def test_the_chance_of_a_result_is_how_often_random_players_reach_it():
    generator, asked = random.Random(0), questions("othello")
    results = [
        Evidence.of((each, generator.choice(each.position.legal_moves())) for each in asked)
        for _ in range(400)
    ]
    for result in results[:10]:
        share = sum(other.right >= result.right for other in results) / len(results)
        assert math.isclose(result.chance, share, abs_tol=0.08)


def test_a_wide_board_has_every_tactic_with_few_moves_left():
    tactics = questions("gomoku:size=9", Kind.WIN, Kind.RACE, Kind.BLOCK)
    crowded = [each for each in tactics if len(each.position.legal_moves()) < 10]
    assert len({(each.kind, each.position.player) for each in crowded}) == 6
    for each in crowded:
        assert each.right == (wins_at_once(each.position) or safe_moves(each.position))
