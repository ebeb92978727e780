"""Says how Arena called the agents that were not written for it."""

from collections import defaultdict
from collections.abc import Mapping

from arena.core.messages import counted, listed
from arena.views.document import Block, OnlyIn, Section, sentences

MOST_CONVENTIONS = 4
MOST_NAMES = 4


def convention_blocks(conventions: Mapping[str, str | None]) -> list[Block]:
    """Return the part of a report that says how agents were called, given that in words by name.

    Agents that are called alike share a sentence. A terminal shows only the commonest ways.
    """
    names_by_words = defaultdict(list)
    for name, words in conventions.items():
        if words:
            names_by_words[words].append(name)
    groups = sorted(names_by_words.items(), key=lambda group: -len(group[1]))
    in_full = [_sentence(names, words, len(names)) for words, names in groups]
    in_brief = [_sentence(names, words, MOST_NAMES) for words, names in groups[:MOST_CONVENTIONS]]
    if others := sum(len(names) for _, names in groups[MOST_CONVENTIONS:]):
        in_brief.append(f"For {counted(others, 'more agent')}, --json says how each was called.")
    blocks: list[Block] = [
        OnlyIn(["text"], [sentences(in_brief)]),
        OnlyIn(["markdown", "html"], [sentences(in_full)]),
    ]
    is_one = sum(map(len, names_by_words.values())) == 1
    title = "How the agent is called" if is_one else "How the agents are called"
    return [Section(title, blocks)] if groups else []


def _sentence(names: list[str], words: str, most_names: int) -> str:
    return f"{listed(names, most_names)}: {words}"
