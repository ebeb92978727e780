"""The types of agent, and the means to run them.

`launch` turns an agent's description (its type and options) into a running agent, `ask` gets a
checked move from one, and `agent_cache` keeps agents running between uses. Each type in `AGENTS`
has a module of its own.
"""

from arena.agents.greedy import GreedySpec
from arena.agents.gtp import GtpSpec
from arena.agents.llm import LlmSpec
from arena.agents.mcts import MctsSpec
from arena.agents.minimax import MinimaxSpec
from arena.agents.process import ProcessSpec
from arena.agents.python import PythonSpec
from arena.agents.random_agent import RandomSpec
from arena.agents.uci import UciSpec
from arena.core.agent import AgentSpec

AGENTS: tuple[type[AgentSpec], ...] = (
    RandomSpec,
    GreedySpec,
    MinimaxSpec,
    MctsSpec,
    PythonSpec,
    ProcessSpec,
    UciSpec,
    GtpSpec,
    LlmSpec,
)
