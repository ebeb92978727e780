"""Files as people write and save them."""

import pytest

from arena.config.tournaments import read_config
from arena.core.limits import Clock
from arena.tournament.formats import format_of
from arena.tournament.schedule import Schedule

CLEAN = """\
game: tic-tac-toe
games_per_pair: 10
openings: [a1 b2, c3]
agents:
  - {name: Zoë, type: minimax, depth: 2, tie_break: first}
  - minimax:depth=3,heuristic=zero
expect:
  - {agent: Zoë, min_score: 0.001}
"""


@pytest.fixture
def read(tmp_path):
    def read(content, **other_files):
        for name, text in other_files.items():
            (tmp_path / name.replace("_", ".")).write_text(text)
        path = tmp_path / "t.yaml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_config(path, {})

    return read


def meaning(config):
    plan = Schedule(config, {}).plan
    return plan.pairings, plan.openings, plan.pairs, plan.expectations


@pytest.mark.parametrize(
    "variant",
    [
        *(CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252")),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        f"---\n{CLEAN}---\n",
        *(CLEAN.replace("ë", "e\u0308", times) for times in (1, 2)),
        CLEAN.replace("game:", "Game:").replace("type: minimax", "TYPE: MiniMax"),
        CLEAN.replace("tic-tac-toe", "TicTacToe").replace("tie_break", "tie-break"),
        CLEAN.replace("minimax:depth=3,heuristic=zero", "Minimax:Depth=03, heuristic = ZERO"),
        CLEAN.replace("10", '"10"').replace("depth: 2", "depth: '2'"),
        CLEAN.replace("10", "010").replace("0.001", "1e-3"),
        CLEAN.replace("a1 b2, c3", '"A1,B2", .../.../..X'),
        CLEAN.replace("depth: 2", "depth: 2, pruning: yes, heuristic: open-lines"),
        CLEAN.replace("10", "1e1").replace("  - ", "\xa0\xa0-\xa0").replace(": ", ":\xa0"),
        CLEAN + "format: Round Robin\nseed: 0\nlimits:\n",
    ],
)
def test_a_variant_means_the_same_as_the_clean_file(read, variant):
    assert meaning(read(variant)) == meaning(read(CLEAN))


def test_the_order_of_a_specs_options_changes_no_id(read):
    one = read(CLEAN)
    other = read(CLEAN.replace("depth=3,heuristic=zero", "heuristic=zero,depth=3"))
    ones, others = (next(format_of(Schedule(each, {})).rounds()) for each in (one, other))
    assert ones[0].matchups == others[0].matchups


def test_yaml_guesses_no_types(read):
    config = read(
        "game: connect4\ngames_per_pair: 010\nopenings: [4453]\n"
        "agents: [{name: no, type: random}, {name: 007, type: random}, {name: null, type: random}]"
    )
    assert [each.name for each in config.agents] == ["no", "007", "null"]
    assert config.pairs == 5
    assert config.openings.listed[0].position.history == ("4", "4", "5", "3")


def test_a_merged_key_may_be_overridden(read):
    config = read(
        "game: mnk\nagents:\n- &base {name: a, type: minimax, depth: 2, table: false}\n"
        "- {<<: *base, name: b, depth: 6}"
    )
    assert [(e.spec.depth, e.spec.table) for e in config.agents] == [(2, False), (6, False)]


def test_a_sweep_makes_an_agent_for_each_combination(read):
    config = read(
        "game: mnk\nagents:\n- {name: d, type: minimax, sweep: {depth: [1, 2], table: [on, off]}}"
    )
    assert [e.name for e in config.agents] == ["d-1-true", "d-1-false", "d-2-true", "d-2-false"]


def test_a_file_names_its_agent_and_may_list_several(read):
    config = read(
        "game: mnk\nagents: [solo.yaml, pair.yml]",
        solo_yaml="type: greedy",
        pair_yml="[random, {name: x, type: random}]",
    )
    assert [each.name for each in config.agents] == ["solo", "random", "x"]


def test_challengers_meet_everyone_but_each_other(read):
    config = read(
        "game: mnk\nformat: gauntlet\nchallengers: ['s/*']\n"
        "agents: [{name: s/a, type: random}, greedy, {name: s/b, type: random}, random]"
    )
    (pairings,) = format_of(Schedule(config, {})).rounds()
    assert {each.names for each in pairings} == {
        (s, o) for s in ("s/a", "s/b") for o in ("greedy", "random")
    }


@pytest.mark.parametrize(
    ("text", "number"), [("0.25", 0.25), ("1/4", 0.25), ("25e-2", 0.25), ("−1_0", -10), ("+03", 3)]
)
def test_a_number_is_read_the_same_wherever_one_is_needed(read, text, number):
    config = read(
        f"game: tree:leaves=[{text}]\nagents: [random, greedy]\nanchor: {{random: {text}}}\n"
        f"sprt: {{elo0: {text}, elo1: 5}}"
    )
    assert (config.game.leaves, config.anchor.elo, config.sprt.elo0) == ((number,), number, number)


@pytest.mark.parametrize(
    ("text", "clock"),
    [
        ("10+0.1", Clock(10, 0.1)),
        ("1:10", Clock(70)),
        ("40/60", Clock(60, moves=40)),
        ("40/1:00+0.5", Clock(60, 0.5, moves=40)),
        ("inf", None),
        ("{per_move: .5}", Clock(0.5, per_move=True)),
    ],
)
def test_time_controls(read, text, clock):
    assert read(f"{CLEAN}time: {text}").limits.clock == clock
