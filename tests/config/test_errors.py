"""Bad input is named by file, line and key, with a remedy."""

import pytest

import arena

TWO = "game: tic-tac-toe\nagents: [random, greedy]\n"
WITH = "game: tic-tac-toe\nagents:\n  - random\n  - "
BOMB = "a: &a [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"{new}: &{new} [{', '.join([f'*{old}'] * 9)}]\n"
    for old, new in zip("abcdefghi", "bcdefghij", strict=True)
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            WITH + "{type: minimax, dept: 2}",
            't.yaml:4: agents[1]: unknown key "dept". Did you mean "depth"?',
        ),
        (WITH + "{typ: minimax, depth: 2}", 'unknown key "typ". Did you mean "type"?'),
        (WITH + "type: minimax\n    depth: 2\n    depth: 6", "on line 5 and on line 6"),
        (WITH + "type: minimax\n    depth: 2\n    Depth: 6", "on line 5 and on line 6"),
        (WITH + "minimax:depth=2,depth=3", '"depth" is given twice'),
        (WITH + "minimax:depth=deep", 'agents[1].depth: expected a whole number, but found "deep"'),
        (WITH + "minimax:depth=0", "at least 1"),
        (WITH + "minimax:depth=2.5", "a whole number"),
        (WITH + "{type: minimax, depth: [1, 2]}", "found a list"),
        (WITH + "{type: minimax, depth: }", "found nothing"),
        (WITH + "minimax:pruning=maybe", "true or false"),
        (WITH + "minmax", 'unknown agent type "minmax". Did you mean "minimax"?'),
        (WITH + "greedy:heuristic=zer0", 'Did you mean "zero"?'),
        (WITH + "greedy:heuristic=threats", "is for connect-four, not tic-tac-toe"),
        (WITH + "minimax:heuristic=zero", 'Add "depth"'),
        (WITH + "random", 'two agents are named "random"; the other is agents[0] on line 3'),
        (WITH + "..", "this is a folder. For each Python file in it, write '../*.py'"),
        (WITH + "nowhere.yaml", "nowhere.yaml: there is no such file"),
        (WITH + "loop.yaml", "loop.yaml includes pool.yaml includes loop.yaml"),
        (WITH + "{type: minimax, depth: 1, sweep: {depth: [2]}}", "both set and swept"),
        (WITH + '{name: "a\\e[2J", type: random}', "a name must be one line"),
        ("game: tic-tac-toe\nagents: [random]", "t.yaml:2: agents: there is only one agent"),
        ("game: conect-four\nagents: [random, greedy]", 'Did you mean "connect-four"?'),
        ("agents: [random, greedy]", 'the key "game" is missing'),
        (TWO + "games_per_pair: 7", "t.yaml:3: games_per_pair: 7 is odd"),
        (TWO + "openings: [a1, b2 b2]", 'openings[1]: move 2: "b2" is not a legal move'),
        (TWO + "openings: [a1 a2 b1 b2 c1]", "already over"),
        (TWO + "openings: {plies: 9}", "goes on after 9 plies"),
        (TWO + "openings: {file: book.txt}", 'book.txt:3: move 1: "z9"'),
        (TWO + "format: gauntlet", 'needs "challengers"'),
        (TWO + "challengers: [random]", "format: gauntlet"),
        (TWO + "expect: [{agent: gredy, max_losses: 0}]", 'Did you mean "greedy"?'),
        (TWO + "expect: [{agent: greedy, min_score: 80}]", "at most 1"),
        (TWO + "expect: [{agent: greedy, against: greedy, min_score: 1}]", "never play"),
        (TWO + "seed: [1", "not valid YAML"),
        (TWO + "limits:\n\tmax_nodes: 1", "t.yaml:4: YAML does not allow a tab"),
        (TWO + "seed: !!python/object/apply:os.getpid []", "is not allowed"),
        (TWO + "games: 10", 'Did you mean "games_per_pair"?'),
        (TWO + "games_per_pair: 1,000", 'Use no ","'),
        (TWO + "openings:\n- a1\n-", "this entry is empty"),
        (TWO + "expect: [{agent: *, max_losses: 0}]", "Put quotes round"),
        (TWO + 'seed: "\\UFFFFFFFF"', "names no character"),
        ("game: mnk\nagents: [minimax:depth=2,table=no, random]", "only part of a spec"),
        (TWO + "openings: {plies: 2}\nmove_limit: 2", "leaves none to play"),
        (TWO + "time: {}", 't.yaml:3: time: the key "per_move" is missing'),
        (TWO + "sprt:\n  elo0: 5\n  elo1: 0", 't.yaml:5: sprt.elo1: "elo1" must be more'),
        (TWO + "adjudicate:\n  draw:\n    moves: 0", "t.yaml:5: adjudicate.draw.moves: expected"),
        (TWO + "seed: 1e30", "is too large"),
        (TWO + "time: soon", "not a time control"),
        (TWO + "time: 0/60", "not a time control"),
        (WITH + "greedy:time=40/", 'agents[1].time: "40/" is not a time control'),
        (TWO + "openings: {plies: 2, order: random}", 'Add "file", or remove "order"'),
        (TWO + "adjudicate: {}", 'give "resign", "draw" or both'),
        (TWO + "adjudicate: {resign: {score: -600}}", "at least 0"),
        (WITH + "{name: b, type: random}\nadjudicate: {draw: {}}", 'or remove "adjudicate"'),
        ("game: othello:size=5\nagents: [random, greedy]", "4, 6 or 8"),
        ("", "the file is empty"),
        ("# nothing\n", "the file is empty"),
        pytest.param(TWO + "games_per_pair: 2000000000", "The limit is 100,000,000", id="games"),
        pytest.param(TWO + "#" * 2**20, "limit of 1 MB", id="size"),
        pytest.param(TWO + "seed: " + "[" * 50_000, "nested more than 32", id="nesting"),
        pytest.param(TWO + "seed: &a [*a]", "nested more than 32", id="circular alias"),
        pytest.param(BOMB, "over 100,000 values", id="aliases"),
        pytest.param(
            WITH + f"{{type: minimax, sweep: {{nodes: {[*range(1, 502)]}}}}}", "500", id="agents"
        ),
    ],
)
def test_a_bad_config_is_refused_before_anything_is_written(tmp_path, text, message):
    (tmp_path / "t.yaml").write_text(text)
    (tmp_path / "loop.yaml").write_text("- pool.yaml")
    (tmp_path / "pool.yaml").write_text("- loop.yaml")
    (tmp_path / "book.txt").write_text("a1\n\nz9\n")
    with pytest.raises(arena.InputError) as raised:
        arena.run(tmp_path / "t.yaml", out=tmp_path / "out")
    assert message in str(raised.value)
    assert not (tmp_path / "out").exists()
