"""A seeded generator of small heuristics, and a comparison of their compiled and Python forms.

    python -m tests.search.random_heuristics 500

compares that many, and prints any that differ. A second number is the first seed.
"""

import os
import random
import re
import runpy
import sys
import tempfile
import warnings
from array import array
from collections import Counter
from pathlib import Path

import numpy as np

from arena.core.compiled import NO_SCORE, NotCompiledError
from arena.core.scores import from_score
from arena.plugins.syntax import syntax_of
from arena.search.jit.native import CompiledScore
from arena.search.jit.users.compiler import compile_score

MODULE = """\
import collections, copy, functools, itertools, math, operator
import numpy as np
ROWS = [[1, 2, 3], [4, 5, 6], [0, -1, 2]]
MIXED = [0, 1.5, 2, 0.1, -3, 0.7, 4]
PAIRS = ((0, 1), (1, 0), (1, 1), (1, -1), (2, 2))
RAGGED = ((1,), (2, 0.5), (3, 4, 5))
SPOTS = {9, 1, 17, -3}
PRIZES = {0: 0, 1: 0.3, 2: 10, 3: 10**15}
BYTES = np.array([30, 100, -128, 7, 127, -1, 0], np.int8)
UNSIGNED = np.array([0, 200, 255, 1, 3, 100, 9], np.uint8)
WORDS = np.array([2**31 - 1, 5, -7, 70000, 0, 1, 2], np.int32)
TABLE = np.arange(42).reshape(6, 7) * 37 % 11 - 3
TENTHS = np.arange(42).reshape(6, 7) * 0.37 % 1.3 + 1e-3
COLUMNWISE = np.asfortranarray(TENTHS * 1e3)
LONG = np.arange(361) * 0.731 % 2.9 * 10.0 ** (np.arange(361) % 5)

def helper(value, scale=2):
    if value > 2:
        return value / scale
    if value:
        return value * scale
    return 0

def maybe(value):
    if value > 1:
        return value

def above(values, least):
    for value in values:
        if value > least:
            yield value

def some(values):
    if len(values) < 3:
        return False
    return values

def twice(values):
    yield from values
    yield from above(values, 1)

def total(values, at=0):
    return values[at] + total(values, at + 1) if at < len(values) else 0

def visit(values):
    seen, calls = [], 0
    def go(at):
        nonlocal calls
        calls += 0.5
        if 0 <= at < len(values) and at not in seen:
            seen.append(at)
            return any(go(at + step) for step in (2, -1)) or values[at] > 2
    return (go(1) or 7) + calls + len(seen)

def rotated(values):
    queue = collections.deque(values)
    queue.append(queue.popleft())
    queue.appendleft(queue.pop() + (1 in queue))
    queue.extend(values)
    return queue[1] + queue.popleft() + len(queue)
"""

# Each word in angle brackets is replaced by one of its forms. The deepest take the leaves.
LEAVES = {
    "small": "0; 1; 2; 3; -1; -2; piece; n; int(board[5, 3]); board[4][2]; board[-1, n - 3]",
    "whole": """<small>; <small>; 7; 100; -13; 2**31; 2**53 + 1; 2**62; 10**18; k; BYTES[n];
        UNSIGNED[n]; WORDS[n]; TABLE[n - 1, 2]; ROWS[n % 3][piece]; np.int64(n); True""",
    "float": "0.1; 0.5; -2.5; 3.0; 1e4; 1e16; 1e300; TENTHS[2, n]; n / 3; np.float64(0.7); 0.0",
    "number": "<whole>; <small>; <float>; x; y; w; MIXED[n]; <truth>",
    "truth": "(n == 2); (board[5, 3] == piece); (board[4, 4] > 0); (piece > 1); (x > y)",
    "list": """items; items; other; ROWS[piece]; MIXED; list(board[5]); board[:, 3].tolist();
        [n, piece]; [0.1, 0.2, 0.3, n * 0.7]; list(TENTHS[n - 1]); TENTHS[piece].tolist()""",
    "tuple": "(n, piece); PAIRS[n % 5]; RAGGED[n % 3]; (1, 2); (x, n, 0.5)",
    "line": """board[5]; board[:, 3]; grid[n - 1]; TENTHS[piece]; BYTES; WORDS; TABLE[3];
        (board[4] == piece); COLUMNWISE[2]; UNSIGNED""",
    "grid": "board; board; grid; TABLE; TENTHS; (board == piece); (board > 0); COLUMNWISE",
    "slice": ":; 1:; :n; ::-1; ::2; n:1:-1; -3:; <small>:<small>; -9:9; ::<small>; 5:-9:-2",
    "sign": "+; +; -; -; *; *; /; //; %; **",
    "bits": "+; -; *; //; %; &; |; ^; <<; >>; **",
    "test": "==; !=; <; <=; >; >=",
    "set": "seen; seen; {1, 2}; {n, 2.0}; set(board[5])",
    "axis": "0; 1; -1; piece - 1",
    "dtype": "int; float; bool; np.int8; np.int32; np.float64",
    "reduce": "sum; sum; sum; max; min; any; all",
}
BRANCHES = {
    "small": "(<small> + <small>); (<small> - <small>); len(<list>); int(<truth>)",
    "whole": """(<whole> <bits> <whole>); (<whole> <bits> <small>); (<whole> <bits> <truth>);
        (-<whole>); (~<whole>); abs(<whole>); int(<number>); round(<number>); math.floor(<number>);
        math.ceil(<float>); math.trunc(<float>); <list>.count(<number>); <list>.index(<small>);
        len(set(<list>)); np.count_nonzero(<grid>); np.argmax(<grid>); <line>.argmin();
        sum(1 for v in <list> if v <test> <number>); len(range(<small>, <small>, <small>));
        divmod(<whole>, <whole>)[piece - 1]; len(np.argwhere(<grid>)); np.int8(<number>);
        sum(r * 7 + c for r, c in zip(*np.where(<grid>))); <tuple>.count(<small>);
        sum(r - c for r, c in itertools.product(range(n), <tuple>)); <line>[<slice>].size""",
    "float": """(<float> <sign> <number>); (<number> <sign> <float>); float(<number>);
        math.sqrt(<number>); math.exp(<number>); math.log(<number>); math.log(<number>, <small>);
        math.tanh(<number>); math.pow(<number>, <number>); math.sin(<number>); math.cos(<float>);
        math.tan(<float>); math.atan(<number>); math.log2(<number>); math.log10(<number>);
        math.log1p(<number>); math.fabs(<number>); math.hypot(<number>, <float>); np.exp(<float>);
        np.log(<number>); np.tanh(<float>); np.sqrt(<number>); round(<float>, <small>);
        np.mean(<line>); <grid>.mean(); np.sum(LONG[n * 40 :]); np.sum(LONG[<slice>]);
        max(-math.inf, <float>); min(float('inf'), <number>)""",
    "number": """<whole>; <float>; <truth>; (<number> <sign> <number>); (<number> <sign> <small>);
        (<truth> <sign> <truth>); (-<number>); (+<number>); abs(<number>); min(<number>, <number>);
        max(<number>, <number>, <number>); (<number> if <truth> else <number>); sum(<list>);
        (<number> and <number>); (<number> or <number>); sum(<list>, <number>); max(<list>);
        min(<list>, default=<number>); max(<list>, key=abs); <list>[<small>]; <tuple>[<small>];
        sum(<tuple>); sum(<line>); sum(sum(<grid>)); np.<reduce>(<line>); <grid>.<reduce>();
        np.<reduce>(<list>); np.sum(<grid>[<slice>, <slice>]); np.sum(<grid>.T); <line>[<small>];
        <grid>[<small>, <small>]; helper(<number>); helper(<number>, scale=<number>);
        (maybe(<number>) or <number>); maybe(<number>); PRIZES[<small>]; round(<number>, 2);
        PRIZES.get(<number>, <number>); counts.get(<small>, 0); sum(counts.values());
        sum(v * u for v, u in zip(<list>, <line>)); sum(i * v for i, v in enumerate(<list>, 1));
        sum(above(<list>, <small>)); np.dot(<line>, <line>); np.trace(<grid>, <small>);
        np.abs(<number>); np.sign(<number>); np.maximum(<number>, <number>); sum(<grid>.flat);
        np.clip(<number>, <small>, <number>); pow(<number>, <small>); sum(<grid>[<grid> > 0]);
        max((v, i) for i, v in enumerate(<list>))[1]; (<line> @ <line>); np.square(<number>);
        next((v for v in <list> if v > 1), <number>); next(above(<line>, <small>));
        np.shape(<grid>)[1]; np.power(<whole>, <small>); np.sum(<grid> * TENTHS, <axis>)[n - 1];
        ((y := <number>) + y); sum(np.sqrt(<line>));
        np.sum(LONG[:360].reshape(20, -1), <axis>)[n];
        sum(v * r for (r, c), v in np.ndenumerate(<grid>)); np.minimum(<number>, <number>);
        sum(board[at] * at[1] for at in np.ndindex(<small>, 3)); np.amax(<list>); np.amin(<grid>);
        {v: i for i, v in enumerate(<list>)}.get(<small>, <number>); sum(counts.keys());
        sum(key * v for key, v in (PRIZES if <truth> else counts).items());
        sum(twice(<list>)); total(<list>); total(<line>); visit(<list>); rotated(<list>);
        functools.reduce(operator.xor, <line>); functools.reduce(max, <list>, <number>);
        <grid>.flat[<whole>]; <grid>[<tuple>]; counts.setdefault(<small>, <number>);
        sum(a * b for a, b in itertools.combinations(<list>, 2)); len(<set>);
        sum(a * b - c for a, b, c in itertools.product(<list>, repeat=3));
        [-1, <tuple>, n, (1, 2)].count([n, <tuple>][piece - 1]); max(<set>); helper(*<list>);
        sum(some(<list>) or [7]); next(v for v in SPOTS if v != <small>); np.size(<line>);
        np.unravel_index(<whole>, <grid>.shape)[piece - 1]; dict(counts).get(<small>, 3)""",
    "truth": """(<number> <test> <number>); (<number> <test> <number> <test> <number>);
        (not <number>); (not <list>); (~<truth>); (<truth> & <truth>); (<truth> | <truth>);
        (<truth> ^ <truth>); (<truth> + <truth>); (<truth> * <truth>); (<truth> and <truth>);
        (<number> in <list>); (<small> not in <line>); (<small> in {1, 2.0}); (<tuple> in PAIRS);
        (<list> <test> <list>); (<tuple> <test> <tuple>); (tuple(<list>) == <tuple>);
        (<list> == <tuple>); any(v > <small> for v in <list>); all(<line>); bool(<number>);
        (maybe(<number>) is None); (maybe(<small>) == <small>); (set(<list>) == {0, piece});
        np.array_equal(<line>, <line>); math.isinf(<number>); (<small> in counts);
        (<small> in range(<small>, 5)); np.logical_and(<number>, <number>);
        ((not <number>) is True); (<set> <= <set>); <set>.issuperset(<list>);
        (<number> in <grid>); (<small> in [1, n, 0.5]); (<tuple> == <small>);
        (some(<list>) is False); (some(<list>) != False); <set>.isdisjoint(<list>)""",
    "set": """set(<list>); (<set> | <set>); (<set> & <set>); (<set> - <set>); <set>.copy();
        <set>.union(<list>); <set>.intersection(<line>); {*<list>, <small>}""",
    "list": """[<number>, <number>]; [<number>, <number>, <number>]; <list>[<slice>];
        (<list> + <list>); (<list> * <small>); (<small> * <list>); list(<line>); <line>.tolist();
        [v <sign> <number> for v in <list>]; [v for v in <line> if v <test> <small>];
        sorted(<list>); sorted(<list>, key=lambda v: v % 2, reverse=piece > 1); list(<tuple>);
        list(reversed(<list>)); list(range(<small>, <small>)); list(map(helper, <list>));
        (<list> if <truth> else <list>); sorted(set(<list>)); copy.copy(<list>); <list>.copy();
        [v for row in ROWS[<slice>] for v in row]; list(counts); rows[<small>];
        list(filter(maybe, <list>)); copy.deepcopy(<list>); sorted({v // 2 for v in <list>});
        [<number>, *<list>, *<tuple>, n]; list(itertools.chain(<list>, <line>)); sorted(<set>);
        sum(rows, []); copy.deepcopy(rows)[<small>]; [sum(column) for column in zip(*rows)];
        list(itertools.chain(*rows)); list(itertools.chain.from_iterable(ROWS))""",
    "tuple": """(<number>, <number>); tuple(<list>); <tuple>[<slice>]; (<tuple> + <tuple>);
        (<tuple> if <truth> else <tuple>); (<tuple> * <small>); <grid>.shape; (*<list>, n);
        tuple(np.argwhere(<grid>)[<small>]); list(zip(*ROWS, <list>))[<small>]""",
    "line": """<grid>[<small>]; <grid>[<slice>, <small>]; <line>[<slice>]; (<line> <sign> <line>);
        (<line> <sign> <number>); (<number> <sign> <line>); (<line> <test> <number>); (-<line>);
        (<line> <bits> <small>); abs(<line>); np.array(<list>); <line>.astype(<dtype>);
        np.array(<list>, dtype=<dtype>); np.<reduce>(<grid>, axis=<axis>); <grid>.flatten();
        <grid>.ravel(); <grid>.diagonal(<small>); np.diag(<grid>); <grid>[<grid> > 0];
        <grid>[[0, n - 1, -1], range(3)]; <line>[board[5]]; np.where(<line>, <number>, <line>);
        np.minimum(<line>, <number>); np.arange(<small>); np.full(7, <number>); np.sign(<line>);
        np.flip(<line>); np.count_nonzero(<grid>, axis=<axis>); np.nonzero(<line>)[0];
        (<line> * <list>); np.clip(<line>, <small>, 2); np.logical_not(<line>);
        np.asarray(<line>, <dtype>); np.logical_or(<line>, <number>); np.square(<line>);
        np.flatnonzero(<grid>); np.isin(<line>, <list>)""",
    "grid": """(<grid> <sign> <grid>); (<grid> * <grid>); (<grid> <sign> <number>); (~<grid>);
        (<grid> * <line>); (<grid> <test> <number>); ((<grid> > 0) & (<grid> != 2)); <grid>.T.T;
        (<grid>.T * <float>).T; (<grid>.T * TENTHS.T); <grid>[<slice>, <slice>]; <grid>.copy();
        np.fliplr(<grid>); np.flipud(<grid>); np.flip(<grid>, <axis>); np.rot90(<grid>, <small>);
        np.where(<grid> > 1, <grid>, <number>); <grid>.astype(<dtype>); np.zeros_like(<grid>);
        np.array(<grid>.tolist()); np.ones((6, 7), <dtype>); <grid>.reshape(-1, 6);
        np.multiply(<grid>, <number>); np.copy(<grid>); (<grid>[<slice>] * TENTHS[0]);
        <grid>[:, [n, 0, -1]]; <grid>[[piece, 0]]; <grid>[[1, n], <slice>]; np.ones_like(<grid>);
        np.transpose(<grid>); np.zeros((6, 7)); np.array([<line>, <line>]);
        np.column_stack(np.where(<grid>))""",
    "statement": """x = <number>; y = <number>; x <sign>= <number>; y += <number>; k = <whole>;
        k <bits>= <small>; x, y = y, <number>; x, y = <tuple>; items = list(<list>); other = items;
        items.append(<number>); items += <list>; other.extend(<line>); items[<small>] = <number>;
        other[<small>] += <number>; x = items.pop(); y = other.pop(<small>); items.sort();
        items.insert(<small>, <number>); items.remove(<small>); other.reverse();
        rows[<small>][<small>] += <number>; rows.append(items); counts[<small>] = <number>;
        counts[piece] += <number>; grid[<small>, <small>] = <number>; grid[<slice>] = <number>;
        grid[<small>] = <line>; grid[grid == <small>] = <number>; grid[1:] += grid[:-1];
        grid *= <small>; grid = grid[::-1]; board[5, n] = <small>; grid = board; late = <number>;
        <grid>[<slice>, <slice>].ravel()[<small>] = n; grid[<slice>].ravel()[<small>] += 1;
        if <truth>: <statement>; if <truth>: <statement>; if <truth>: return <number>;
        if <truth>:\n <statement>\nelse:\n <statement>; if <truth>: y = late;
        for i in range(<small>):\n <statement>\n y += i; for x in list(<list>): y <sign>= x;
        for v in <line>:\n if v > <small>: break\n <statement>\nelse:\n <statement>;
        for r, c in PAIRS:\n if r == <small>: continue\n y += board[r, c] * <number>;
        while 0 < k < 50:\n k = k * 2 + n\n <statement>; assert <truth> or n;
        del items[<small>]; other.clear(); items[<slice>] = other[::-1]; x, *items = <list>;
        *other, x, y = <tuple>; y = items.pop(0); grid.flat[<small>] = <number>; grid.fill(<small>);
        rows = copy.deepcopy(rows); seen.discard(<small>); seen.remove(<small>); seen -= <set>;
        seen |= <set>; seen.update(<list>)""",
}
START = """\
n = int(np.sum(board[:, 3] == piece))
x, y, k, counts = n, 0, 1, {1: 0, 2: n}
items, other, rows, grid = [n, 1], [2, piece, 0], [[0, n]] * 2, board.copy()
seen = {n, 1}
if n == 6: late = 1
"""
END = "x + 3 * y + k % 97 + sum(items) + 5 * sum(other) + rows[-1][0] + np.sum(grid * TABLE)"
END += " + sum(sorted(seen))"


def _forms(table):
    return {name: re.split(r";\s+", forms) for name, forms in table.items()}


_LEAVES, _BRANCHES = _forms(LEAVES), _forms(BRANCHES)


def expand(text, depth, rng):
    def form(found):
        name = found[2]
        is_leaf = name not in _BRANCHES or (name in _LEAVES and rng.random() > depth / 2.5)
        forms = (_LEAVES if is_leaf else _BRANCHES)[name]
        if name == "statement" and depth < 2:
            forms = [each for each in forms if not each.startswith(("if", "for", "while"))]
        made = expand(rng.choice(forms), depth - 1, rng)
        if name == "statement" and found[1] == ": ":
            return ":\n " + made.replace("\n", "\n ")
        return (found[1] or "") + made.replace("\n", found[1] or "\n")

    return re.sub(r"(\n |: )?<([a-z]+)>", form, text)


def heuristic(seed):
    """The text of a function `score`."""
    rng = random.Random(seed)
    if rng.random() < 0.6:
        body = f"return {expand('<number>', 3, rng)}"
    else:
        statements = [expand("<statement>", 2, rng) for _ in range(rng.randint(1, 4))]
        body = "\n".join([*statements, f"return {END}"])
    return "def score(board, piece, w):\n " + (START + body).replace("\n", "\n ") + "\n"


def boards(count):
    """Any cells at all, from empty to full, so that rare positions are common."""
    rng = random.Random(0)
    for _ in range(count):
        odds = [rng.random() ** 2 for _ in range(3)]
        yield rng.choices(range(3), odds, k=42), rng.choice((1, 2))


def compare(function, weights=None, *, for_any_weights=False, positions=60):
    """Count the positions that compiled code scores as Python does, declines, or gets wrong.

    Python itself scores a position that is declined, or raises its own error, so those cannot
    differ. Raises `NotCompiledError`.
    """
    weights, found = weights or {}, Counter()
    board = np.zeros((6, 7), np.int64)
    code, _ = compile_score(function, board, weights, syntax_of, for_any_weights=for_any_weights)
    compiled = CompiledScore(code)
    for cells, piece in boards(positions):
        if (score := compiled(array("q", cells), piece)) == NO_SCORE:
            found["declined"] += 1
            continue
        try:
            with warnings.catch_warnings(action="ignore"):
                expected = float(function(np.array(cells).reshape(6, 7), piece, **weights))
        except Exception as error:
            expected = error
        found["same" if expected == from_score(score) else "different"] += 1
    return found


def compare_seed(seed, folder):
    path = Path(folder, f"heuristic{seed}.py")
    path.write_text(MODULE + heuristic(seed))
    with warnings.catch_warnings(action="ignore"):
        function = runpy.run_path(str(path))["score"]
    weight = [3, 0.1, -2, 2.0, 0][seed % 5]
    try:
        return compare(function, {"w": weight}, for_any_weights=seed % 2 == 0)
    except NotCompiledError:
        return None


def main(count=500, first=0):
    functions, positions = Counter(), Counter()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ARENA_CACHE"] = folder
        for seed in range(first, first + count):
            if (found := compare_seed(seed, folder)) is None:
                continue
            positions += found
            functions.update(["compiled", *found])
            if found["different"]:
                print(f"Seed {seed} differs in {found['different']} positions:\n{heuristic(seed)}")
    print(
        f"Of {count} heuristics, {functions['compiled']} compiled, {functions['same']} scored some "
        f"positions in machine code, and {functions['different']} differed. Positions: "
        f"{positions['same']} the same, {positions['declined']} left to Python, "
        f"{positions['different']} different."
    )
    return bool(positions["different"])


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
