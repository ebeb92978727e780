"""Agents turn a position into a move."""

from arena.agents.greedy import Greedy
from arena.agents.gtp import Gtp
from arena.agents.mcts import Mcts
from arena.agents.minimax import Minimax
from arena.agents.process import Process
from arena.agents.python import Python
from arena.agents.uci import Uci
from arena.agents.uniform import Uniform
from arena.core.agent import AgentSpec

AGENTS: tuple[type[AgentSpec], ...] = (
    Uniform,
    Greedy,
    Minimax,
    Mcts,
    Python,
    Process,
    Uci,
    Gtp,
)
