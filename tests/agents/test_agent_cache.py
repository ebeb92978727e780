"""Which running agents are kept, and which are launched anew."""

import pytest

import arena
from arena.agents.agent_cache import SEARCHES_KEPT, AgentCache
from arena.agents.ask import ask
from arena.agents.launch import trial_start
from arena.agents.random_agent import RandomSpec
from arena.config.tournaments import read_config
from arena.core.agent import SpecChanges, Turn
from arena.core.limits import Limits
from arena.core.position import game_of
from arena.core.source import Options


def cache_of(count):
    specs = {f"a{number}": RandomSpec() for number in range(count)}
    return AgentCache(game_of(arena.position("tic-tac-toe")), Limits(), specs)


def test_an_agent_is_kept_until_it_is_discarded():
    cache = cache_of(2)
    first = cache.get("a0")
    assert cache.get("a1") is not first
    assert cache.get("a0") is first
    cache.discard("a0")
    assert cache.get("a0") is not first


def test_room_is_made_by_closing_an_agent_that_a_round_robin_has_finished_with():
    cache = cache_of(SEARCHES_KEPT + 1)
    agents = [cache.get(f"a{number}") for number in (0, *range(2, SEARCHES_KEPT + 1))]
    cache.take(["a1", "a2"])
    assert [cache.get(f"a{number}") for number in range(2, SEARCHES_KEPT + 1)] == agents[1:]
    assert cache.get("a0") is not agents[0]


@pytest.mark.slow
def test_a_variant_of_a_compiled_heuristic_plays_with_its_own_weights(write):
    text = "def score(board, piece, centre=0): return centre * (board[:, 3] == piece).sum()"
    mine = {"type": "greedy", "board": "array", "heuristic": write("mine.py", text) + ":score"}
    agents = [mine | {"weights": {"centre": 1}}, "random"]
    config = read_config({"game": "connect-four", "agents": agents}, {})
    game, limits, spec = config.game, config.limits, config.agents[0].spec
    cache = AgentCache(
        game, limits, {"mine": spec}, {"mine": trial_start(spec, game, limits).compiled}
    )
    variants = {"shy": SpecChanges("mine", {"weights": Options(centre=-1)})}
    running = cache.take(["mine", "shy"], variants)
    assert all(cache.runs_user_machine_code([name]) for name in running)
    position = arena.position("connect-four")
    moves = {
        name: {ask(agent, position, Turn(seed))[0].move for seed in range(50)}
        for name, agent in running.items()
    }
    cache.close()
    assert moves == {"mine": {"4"}, "shy": set("123567")}


def test_a_variant_that_is_described_but_no_longer_asked_for_is_closed():
    """So it is when a tuning's candidate has hung too often, and only its opponent is started."""
    cache, variants = cache_of(2), {"candidate": SpecChanges("a0", {})}
    before = cache.take(["candidate"], variants)["candidate"]
    assert list(cache.take(["a1"], variants)) == ["a1"]
    assert cache.take(["candidate"], variants)["candidate"] is not before
