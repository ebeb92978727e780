"""A dotted path names one value inside a spec."""

import pytest

import arena
from arena.api.arguments import argument
from arena.config.agents import read_agents
from arena.games.connect_four import ConnectFour

WEIGHTED = {"type": "greedy", "heuristic": "weighted"}


def read(entry):
    return read_agents([argument("agent", entry)], ConnectFour())


def test_a_sweep_varies_one_weight_and_keeps_the_others():
    sweep = {"weights.threes": [0, 2.5, 5.0]}
    agents = read(WEIGHTED | {"name": "w", "weights": {"centre": 3}, "sweep": sweep})
    assert [each.name for each in agents] == ["w-0", "w-2.5", "w-5"]
    assert [each.spec.weights.get("threes") for each in agents] == [None, 2.5, 5]
    assert {each.spec.weights["centre"] for each in agents} == {3}
    assert agents[1].swept == {"weights.threes": "2.5"}


def test_an_unnamed_sweep_is_one_family_whose_names_are_specs():
    agents = read(WEIGHTED | {"weights": {"centre": 3}, "sweep": {"weights.twos": [1, 2]}})
    assert {each.family for each in agents} == {"greedy:heuristic=weighted,weights.centre=3"}
    assert [read(each.name)[0].spec for each in agents] == [each.spec for each in agents]


def test_a_path_reaches_into_a_plugins_options(tmp_path):
    (source := tmp_path / "mine.py").write_text("def choose(position, context, **options): ...")
    (agent,) = read(f"python:source={source},options.net.size=4,options.temperature=0.5")
    assert agent.spec.options == {"net": {"size": 4}, "temperature": 0.5}


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("greedy:weight.twos=1", 'unknown key "weight". Did you mean "weights"?'),
        ("minimax:depth.x=1", '"depth" is one value'),
        ("greedy:weights.=1", "is not a path"),
        ("greedy:weights={twos: 1},weights.twos=2", '"twos" is given twice'),
        ("greedy:weights=3,weights.twos=2", 'expected "key: value" entries'),
        (WEIGHTED | {"weights": {"twos": 1}, "sweep": {"weights.twos": [1]}}, "both set and swept"),
        (WEIGHTED | {"sweep": {"weights.tows": [1]}}, 'Did you mean "twos"?'),
    ],
)
def test_a_bad_path_is_refused(entry, message):
    with pytest.raises(arena.InputError) as raised:
        read(entry)
    assert message in str(raised.value)
