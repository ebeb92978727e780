import pytest

from arena.agents.uci import SearchInfo


@pytest.mark.parametrize(
    ("lines", "depth", "score"),
    [
        (["depth 5 seldepth 9 score cp -31 nodes 80 pv e2e4", "depth 6 currmove a2a3"], 5, -31),
        (["depth 4 score mate 3"], 4, 1_000_000_000 - 5),
        (["depth 4 score mate -2"], 4, -(1_000_000_000 - 4)),
        (["depth 7 multipv 1 score cp 20", "depth 7 multipv 2 score cp -90"], 7, 20),
        (["depth 1 score cp 8 string depth 30 score mate 1", "string score cp 5"], 1, 8),
        (["depth 1 score cp 50", "depth 2 score cp 900 lowerbound"], 1, 50),
        (["depth 2 score cp -40 upperbound"], 2, -40),
        (["depth 2 score cp -40 upperbound", "depth 3 score cp 70 lowerbound"], 3, 70),
        (["depth 1 score cp 5 lowerbound", "depth 2 score cp 9", "score cp 1 upperbound"], 2, 9),
        (["depth 3 score mate 0"], 3, None),
        (["depth 2 score cp -900", "depth 3 score mate -0"], 3, None),
        (["nps 7"], None, None),
    ],
)
def test_the_score_and_depth_are_those_of_the_best_line(lines, depth, score):
    search = SearchInfo()
    for line in lines:
        search.read(f"info {line}")
    assert (search.depth, search.score) == (depth, score)
