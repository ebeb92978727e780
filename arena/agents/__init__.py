"""The types of agent, and the means to run them.

`launch` turns an agent's description (its type and options) into a running agent, `ask` gets a
checked move from one, and `agent_cache` keeps agents running between uses. Each type in `AGENTS`
has a module of its own.
"""

from arena.core.agent import AgentSpec
from arena.core.registry import Registry

AGENTS = Registry[AgentSpec](
    "arena.agents.random_agent:RandomSpec",
    "arena.agents.greedy:GreedySpec",
    "arena.agents.minimax:MinimaxSpec",
    "arena.agents.mcts:MctsSpec",
    "arena.agents.python:PythonSpec",
    "arena.agents.process:ProcessSpec",
    "arena.agents.uci:UciSpec",
    "arena.agents.gtp:GtpSpec",
    "arena.agents.llm:LlmSpec",
)
