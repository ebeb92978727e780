"""The limits under which agents play."""

from dataclasses import dataclass

from arena.core.options import option


@dataclass(frozen=True, kw_only=True)
class Limits:
    max_nodes: int | None = option(
        None, "where a full search gives up; by default, about a minute's work", ge=1
    )
