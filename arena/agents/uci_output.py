"""What a UCI engine says besides its move: figures about its search, and remarks."""

import re
from dataclasses import dataclass

from arena.core.scores import PUBLISHED_WIN

MOST_REMARKS = 1000
MOST_COMPLAINTS = 3

_PROTOCOL = {"", "id", "option", "uciok", "readyok", "bestmove", "info"}
_FIGURE = re.compile(r" (depth|nodes|multipv|cp|mate) ([-+]?[0-9]{1,15})\b")
_COMPLAINT = re.compile(
    r"\b(error|fatal|fail(s|ed|ure)?|cannot|can't|could not|unable|invalid|illegal|no such"
    r"|not found|unsupported|unknown (option|command))\b",
    re.IGNORECASE,
)


@dataclass
class Search:
    """The latest figures of one search."""

    nodes: int | None = None
    depth: int | None = None
    score: int | None = None
    """For the engine: centipawns, or a mate on the scale of `Heuristic.published`."""
    _is_exact: bool = False
    """Whether an exact score has come. After one, a bound on the score is passed over."""

    def read(self, line: str) -> None:
        if not line.startswith("info "):
            return
        # All that follows `string` is free text.
        line = line.partition(" string ")[0]
        figures = {name: int(n) for name, n in _FIGURE.findall(line)}
        self.nodes = figures.get("nodes", self.nodes)
        if figures.get("multipv", 1) > 1:  # About a move that it does not mean to play.
            return
        has_score = "cp" in figures or "mate" in figures
        is_bound = " lowerbound" in line or " upperbound" in line
        if is_bound and self._is_exact:
            return
        if has_score or self.score is None:
            self.depth = figures.get("depth", self.depth)
        if has_score:
            self.score = _mate_score(figures["mate"]) if "mate" in figures else figures["cp"]
            self._is_exact = not is_bound


def _mate_score(moves: int) -> int | None:
    """UCI counts a mate in moves, of which the winner makes the last.

    `mate 0` is no score: an engine that has a move is not mated, and some say it as they mate.
    """
    if moves == 0:
        return None
    return PUBLISHED_WIN - (2 * moves - 1) if moves > 0 else -(PUBLISHED_WIN + 2 * moves)


class Remarks:
    """Each `info string`, and each line that is no part of UCI."""

    def __init__(self) -> None:
        self.complaints: list[str] = []
        """The first few that sound like trouble."""
        self._heard: set[str] = set()

    def is_news(self, line: str) -> bool:
        """Take in a line. Some engines make the same remark at every move."""
        word = line.partition(" ")[0]
        remark = line.partition(" string ")[2] if word == "info" else line * (word not in _PROTOCOL)
        if not remark or remark in self._heard:
            return False
        if len(self._heard) < MOST_REMARKS:
            self._heard.add(remark)
        if len(self.complaints) < MOST_COMPLAINTS and _COMPLAINT.search(remark):
            self.complaints.append(remark)
        return True
