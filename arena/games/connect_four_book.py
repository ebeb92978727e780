"""Connect Four's opening book: the exact score of each position of twelve discs, on 7 by 6.

It is Markus Thill's, from the package bitbully-databases. The file is a sorted list of five-byte
records, each a position's code and then its score for the player to move:

    code    32 bits, signed. Column by column and upwards, 10 for a disc of the mover's and 11 for
            the other's; a 0 ends each column, and one more 0 fills the last byte.
    score   one byte, signed: 0 for a draw, 100 - n for a win in n plies, n - 100 for a loss.

Of a position and its mirror image, only one is listed. Those won in one ply are left out.
"""

import hashlib
from array import array
from pathlib import Path

from arena.core.bitops import count_bits
from arena.core.compiled import prefetch, stays_in_python, zeroed_words
from arena.core.errors import UnfinishedError
from arena.core.scores import DRAW, IN_PLAY, WIN

BOOK_ROWS, BOOK_COLUMNS, BOOK_PLIES = 6, 7, 12
ENTRIES = 4_200_899
UNLISTED = IN_PLAY
"""What `ScoreBook.score` gives for a position that the book does not have."""

STRIDE = BOOK_ROWS + 1
"""The number of bits that a column takes in a bitboard: one for each row, and an empty one on top.
"""
COLUMN_MASK = (1 << STRIDE) - 1

CODE_BITS = 32
LOWEST_CODE = -(1 << (CODE_BITS - 1))
SECTION_BITS = 12
"""Sets the size of the sections into which the book is split, to shorten its binary search.

The book is sorted by a 32-bit code for each position. The codes in one section differ only in this
many of their lowest bits.
"""
SECTIONS = 1 << (CODE_BITS - SECTION_BITS)

# In memory, an entry is one word: the code, and below it the score, made positive by an offset.
SCORE_BITS, SCORE_MASK, SCORE_OFFSET = 8, 255, 128
FILE_WIN = 100
"""The number from which the book's file counts down: it scores a win in n plies as this minus n."""

_SHA256 = "1e01874dbb9b296a96baa2f5483ae69333ac7009377b34b222f112d9d8e89704"
_REMEDY = "Install it again: pip install --force-reinstall bitbully-databases==0.0.2"


class ScoreBook:
    """Connect Four's opening book, which gives the exact scores of the positions of twelve discs.

    Its file is read at the first look-up, and until then it takes no memory.
    """

    def __init__(self) -> None:
        self.entries = zeroed_words(ENTRIES)
        """One integer for each position in the book, in sorted order.

        Its high bits are a code that identifies the position, and its lowest byte holds the score.
        """
        self.sections = zeroed_words(SECTIONS + 1)
        """The index at which each section of the book's sorted entries begins.

        A position's code tells its section, so a binary search need only look within that.
        """
        self.column_codes = zeroed_words(1 << STRIDE)
        """For each way to fill a column, its bits in the code by which the book lists a position.

        The index is the sum of two bitboards of the column: all its discs, and those of the player
        to move. No two ways to fill a column have the same sum.
        """
        self.is_loaded = array("q", [False])
        """Whether the book's file has been read.

        The flag is the one item of an array, because compiled code sees changes only in arrays.
        """

    def score(self, mover: int, other: int) -> int:
        """Look up a position's exact score for the player to move. Return `UNLISTED` if absent.

        The position is given as the two players' bitboards, each of six discs.
        """
        if not self.is_loaded[0]:
            self.load()
        taken = mover | other
        code = mirrored = length = 0
        for column in range(BOOK_COLUMNS):
            shift = column * STRIDE
            part = self.column_codes[((taken + mover) >> shift) & COLUMN_MASK]
            part_length = 2 * count_bits((taken >> shift) & COLUMN_MASK) + 1
            code = (code << part_length) | part
            mirrored |= part << length
            length += part_length
        code, mirrored = _signed(code << 1), _signed(mirrored << 1)
        prefetch(self.entries, self.sections[_section(mirrored)])
        score = self.find(code)
        return score if score != UNLISTED else self.find(mirrored)

    def find(self, code: int) -> int:
        """Look up a position's score in the book by binary search, given its 32-bit code.

        Return `UNLISTED` if the book has no such code.
        """
        at = self.sections[_section(code)]
        count = self.sections[_section(code) + 1] - at
        while count > 1:
            half = count >> 1
            at += half if (self.entries[at + half] >> SCORE_BITS) <= code else 0
            count -= half
        if count == 0 or (self.entries[at] >> SCORE_BITS) != code:
            return UNLISTED
        listed = (self.entries[at] & SCORE_MASK) - SCORE_OFFSET
        plies = FILE_WIN - abs(listed)
        return WIN - plies if listed > 0 else plies - WIN if listed < 0 else DRAW

    @stays_in_python
    def load(self) -> None:
        """Read the opening book's file, and build the tables that speed up a look-up."""
        import numpy as np  # It is slow to import, and most searches never need it.

        records = np.frombuffer(_read_file(), [("code", ">i4"), ("score", "i1")])
        entries = np.asarray(self.entries)
        entries[:] = records["code"]
        first_codes = np.arange(LOWEST_CODE, -LOWEST_CODE + 1, 1 << SECTION_BITS)
        np.asarray(self.sections)[:] = np.searchsorted(entries, first_codes)
        entries <<= SCORE_BITS
        entries += SCORE_OFFSET
        entries += records["score"]
        for height in range(BOOK_ROWS + 1):
            taken = (1 << height) - 1
            for mover in range(1 << height):
                discs = "".join("10" if (mover >> row) & 1 else "11" for row in range(height))
                self.column_codes[taken + mover] = int(discs + "0", 2)
        self.is_loaded[0] = True

    def __reduce__(self) -> str:
        """Pickle the book by name, so that copies of the rules share their process's one book."""
        return "BOOK"


BOOK = ScoreBook()


def _signed(code: int) -> int:
    """Read a position's 32-bit code as a signed number, the form by which the book is sorted."""
    top_bit = code >> (CODE_BITS - 1)
    return code - (top_bit << CODE_BITS)


def _section(code: int) -> int:
    return (code - LOWEST_CODE) >> SECTION_BITS


def _read_file() -> bytes:
    """Return the book's file, or raise `UnfinishedError` if it is missing or damaged."""
    try:
        from bitbully_databases import BitBullyDatabases

        path = Path(BitBullyDatabases.get_database_path("12-ply-dist"))
        data = path.read_bytes()
    except (ImportError, OSError) as error:
        raise UnfinishedError(
            f"Connect Four's opening book cannot be read ({error}). {_REMEDY}"
        ) from None
    if hashlib.sha256(data).hexdigest() != _SHA256:
        raise UnfinishedError(f"Connect Four's opening book, {path}, is damaged. {_REMEDY}")
    return data
