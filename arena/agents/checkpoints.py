"""The option `checkpoint`: a file of weights that is passed to an evaluator or a Python agent."""

from arena.core.options import OptionError
from arena.core.source import File, Options

CHECKPOINT_HELP = "a file whose path it gets as that keyword; a wildcard makes an agent of each"


def keywords_for(options: Options | None, checkpoint: File | None) -> Options:
    """Return the keywords for a user's code: its `options`, and the path of any `checkpoint`."""
    keywords = Options(options or {})
    if checkpoint:
        if "checkpoint" in keywords:
            raise OptionError("checkpoint", 'there is a "checkpoint" in "options" too. Keep one.')
        keywords["checkpoint"] = str(checkpoint.path)
    return keywords
