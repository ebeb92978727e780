from arena.cli.output import ROWS_AT_A_TIME as ROWS_AT_A_TIME  # forward
from arena.cli.output import print_streamed_json as print_streamed  # forward

__all__ = ["ROWS_AT_A_TIME", "print_streamed"]
