"""What all commands share: exit codes, and the way that results are printed."""

import atexit
import contextlib
import errno
import gc
import json
import re
import shutil
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import click

from arena.cli.streams import prepare_streams
from arena.core.errors import ArenaError, InputError
from arena.core.notices import notify
from arena.processes.interrupts import heed_interrupts
from arena.processes.system import discard_output

ANSWER_IS_NO, BAD_INPUT, UNFINISHED, INTERRUPTED = 1, 2, 3, 130
ROWS_AT_A_TIME = 1000


def _keep_stdout_clean(ctx: click.Context, _flag: click.Parameter, as_json: bool) -> bool:
    """A user's game may print. `print_text` alone reaches the real standard output."""
    if as_json:
        ctx.with_resource(contextlib.redirect_stdout(sys.stderr))
    return as_json


def _refuse_unknown_flags(_ctx: click.Context, _name: click.Parameter, words: Sequence[str]) -> Any:
    for word in words:
        if re.match(r"--?[a-np-wyz]", word):
            raise click.NoSuchOption(word)
    return words


# An Othello position can start with a dash, so these commands look for unknown flags themselves.
TAKES_POSITION = {"ignore_unknown_options": True}
position_argument = click.argument("position", nargs=-1, callback=_refuse_unknown_flags)
path_type = click.Path(path_type=Path, readable=False)
json_flag = click.option(
    "--json", "as_json", is_flag=True, callback=_keep_stdout_clean, help="Print the result as JSON."
)
node_limit = partial(click.option, "--max-nodes", type=click.IntRange(min=1), metavar="N")
max_nodes_option = node_limit(
    help="Where a full search gives up. By default, about a minute's work."
)


def _refuse_repeated_flags(parent: click.Context, command: click.Command, words: list[str]) -> None:
    """Of a flag that takes one value, click would keep the last and drop the others unseen."""
    ctx = click.Context(command, parent, command.name, **command.context_settings)
    ctx.resilient_parsing = True  # Any other mistake is reported when the words are read for use.
    _, _, given = command.make_parser(ctx).parse_args(list(words))
    for flag, times in Counter(given).items():
        if isinstance(flag, click.Option) and times > 1 and not (flag.multiple or flag.is_flag):
            message = f"{flag.opts[0]} is given {times} times, but takes one value. Keep one."
            raise click.UsageError(message, ctx)


class Commands(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        """Where the shell leaves wildcards alone, click expands them; but these take a pattern."""
        takes_pattern = sys.argv[1:2] in (["verify"], ["examine"])
        return super().main(*arguments, windows_expand_args=not takes_pattern, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, words = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            _refuse_repeated_flags(ctx, command, words)
        return name, command, words

    def invoke(self, ctx: click.Context) -> Any:
        atexit.register(gc.freeze)  # Collecting garbage on the way out takes a tenth of a second.
        heed_interrupts()
        prepare_streams()
        try:
            return super().invoke(ctx)
        except ArenaError as error:
            notify(str(error))
            ctx.exit(BAD_INPUT if isinstance(error, InputError) else UNFINISHED)
        except KeyboardInterrupt as interrupt:
            notify(" ".join(["Interrupted.", *getattr(interrupt, "__notes__", [])]))
            # If it came during an `exec`, as in many an import, Python would take it for unhandled
            # and end by the signal. Another `exec` makes it forget.
            exec("")
            ctx.exit(INTERRUPTED)
        except OSError as error:
            notify(f"Could not finish: {error}.")
            ctx.exit(UNFINISHED)


def json_text(document: object, *, one_line: bool = False) -> str:
    return json.dumps(document, indent=None if one_line else 2, allow_nan=False)


def print_streamed(document: Mapping[str, Any]) -> None:
    """Like printing `json_text`, but a value may be an iterator of any number of flat rows."""
    print_text("{")
    for left, (key, value) in enumerate(document.items(), 1 - len(document)):
        comma = "," if left else ""
        if isinstance(value, Iterator):
            print_text(f"  {json.dumps(key)}: [")
            _print_rows(value)
            print_text(f"  ]{comma}")
        else:
            print_text(json_text({key: value})[2:-2] + comma)
    print_text("}")


def _print_rows(rows: Iterator[Mapping[str, Any]]) -> None:
    # With `indent`, json is five times slower. No string in JSON holds a bare line end, so the
    # places between rows can be found in the text.
    begin, between, end = "    {\n      ", ",\n      ", "\n    }"
    batch = list(islice(rows, ROWS_AT_A_TIME))
    while batch:
        text = json.dumps(batch, separators=(between, ": "), allow_nan=False, check_circular=False)
        text = text[2:-2].replace("}" + between + "{", f"{end},\n{begin}")
        batch = list(islice(rows, ROWS_AT_A_TIME))
        print_text(begin + text + end + ("," if batch else ""))


def print_text(text: str) -> None:
    try:
        print(text, file=sys.__stdout__, flush=True)
    except OSError as error:  # As in `arena run x | head`. The exit code must still be right.
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows gives the second.
            raise
        discard_output()


def terminal_width() -> int:
    return max(shutil.get_terminal_size().columns, 80) if sys.stdout.isatty() else 80
