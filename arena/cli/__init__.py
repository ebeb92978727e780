"""The `arena` command, which parses its arguments, calls `arena.api` and prints the result.

Each command imports what it needs when it is called, so that `arena --help` is instant.
"""

import atexit
import gc
import sys
from collections import Counter
from typing import Any

import click

from arena.cli import analysis, exploring, tournaments
from arena.cli.next_step import TYPED
from arena.cli.output import BAD_INPUT, INTERRUPTED, UNFINISHED, prepare_streams
from arena.core.errors import ArenaError, InputError
from arena.core.messages import notify
from arena.core.version import VERSION
from arena.processes.interrupts import heed_interrupts


def _refuse_repeated_flags(parent: click.Context, command: click.Command, words: list[str]) -> None:
    """Refuse a one-value flag that is given twice, where click would silently keep the last."""
    ctx = click.Context(command, parent, command.name, **command.context_settings)
    ctx.resilient_parsing = True  # Any other mistake is reported when the words are read for use.
    _, _, given = command.make_parser(ctx).parse_args(list(words))
    for flag, times in Counter(given).items():
        if isinstance(flag, click.Option) and times > 1 and not (flag.multiple or flag.is_flag):
            message = f"{flag.opts[0]} is given {times} times, but takes one value. Keep one."
            raise click.UsageError(message, ctx)


class Commands(click.Group):
    """The group of all commands. It turns errors and Ctrl-C into messages and exit codes."""

    def main(self, *arguments: Any, **options: Any) -> Any:
        """Run the command line, without letting click expand wildcards for `verify` and `examine`.

        On Windows click would do so, but those two commands expand a file pattern themselves.
        """
        takes_pattern = sys.argv[1:2] in (["verify"], ["examine"])
        return super().main(*arguments, windows_expand_args=not takes_pattern, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        ctx.meta[TYPED] = tuple(args)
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


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, message="arena %(version)s")
def main() -> None:
    """Tournaments for game-playing agents.

    A GAME is a name from `arena list`, or your own file. So is an AGENT. Options follow a colon, as
    in minimax:depth=4. `arena COMMAND --help` says more about each command.

    \b
    Try: arena match tic-tac-toe minimax random
    """


for command in (
    tournaments.run,
    tournaments.match,
    tournaments.check,
    tournaments.report,
    tournaments.rate,
    tournaments.tune,
    analysis.verify,
    analysis.examine,
    analysis.adapt,
    analysis.solve,
    analysis.analyze,
    analysis.explain,
    exploring.play,
    exploring.serve,
    analysis.perft,
    exploring.catalogue,
):
    main.add_command(command)
