"""Python's built-in functions and methods, rewritten in the subset of Python that Arena compiles.

Python never runs these. When a user's function calls a built-in, the compiler translates the
version here as it would a user's function. It drops each branch that the types of the arguments
rule out, such as one behind an `isinstance`. At a `raise`, the machine code gives up, and Python
takes the position instead. `allowed.py` says which built-in each function stands for.
"""

import math
import sys
from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np

from arena.search.jit.users import arithmetic
from arena.search.jit.users.arithmetic import may_be
from arena.search.jit.users.containers import (
    append,
    append_to_new,
    as_index,
    as_view,
    decline_if,
    drop_first,
    hashable,
    is_generator,
    is_same_list,
    is_set,
    keys_and_values,
    may_be_frozen,
    places_in,
    present,
    refuse,
    relabel,
    shorten,
)

NO_SUCH_KEY = "a key is not in its dict"
_SUM_IS_COMPENSATED = sys.version_info >= (3, 12)
_round = arithmetic.rounding(round, "rint")
_log = arithmetic.from_c(math.log)

# Numbers


def round_(number: Any, ndigits: Any = None) -> Any:
    return _round(number) if ndigits is None else arithmetic.round_to_digits(number, ndigits)


def pow_(base: Any, exp: Any) -> Any:
    return base**exp


def divmod_(left: Any, right: Any, /) -> Any:
    return left // right, left % right


def log(number: Any, /, *base: Any) -> Any:
    if len(base) == 0:
        return _log(number)
    (only,) = base
    return _log(number) / _log(only)


def isinf(number: Any, /) -> bool:
    return bool(abs(number) == math.inf)


def isfinite(number: Any, /) -> bool:
    return not isinf(number)


def sum_(items: Any, /, start: Any = 0) -> Any:
    if isinstance(items, np.ndarray) and items.ndim > 1:
        decline_if(len(items) == 0, "it adds up the rows of an empty array")
        rows = start + items[0]
        for row in items[1:]:
            rows = rows + row
        return rows
    total, error, has_float = start, 0.0, _SUM_IS_COMPENSATED and _is_surely_float(start)
    for item in items:
        new = total + item
        if _SUM_IS_COMPENSATED and may_be(new, float):
            # Python keeps what each rounding loses, but only while it adds its own floats.
            larger, smaller = (total, item) if abs(total) >= abs(item) else (item, total)
            lost = (float(larger) - float(new)) + float(smaller)
            is_kept = has_float and _is_surely_float(item) and not may_be(new, np.float64)
            decline_if(lost != 0 and not is_kept, "sum rounds mixed numbers; write float(x) in it")
            error += lost
            has_float = has_float or _is_surely_float(item)
        total = new
    return total + error if _SUM_IS_COMPENSATED and may_be(total, float) and error else total


def _is_surely_float(number: Any) -> Any:
    return may_be(number, float) and (not may_be(number, (int, bool)) or number % 1 != 0)


def min_(*given: Any, key: Any = None, **default: Any) -> Any:
    return _extreme(given, key, default, False)


def max_(*given: Any, key: Any = None, **default: Any) -> Any:
    return _extreme(given, key, default, True)


def _candidates(given: Any, key: Any) -> Any:
    if len(given) > 1:
        return given
    return _in_any_order(given[0]) if key is None else given[0]  # No two items of a set are equal.


def _extreme(given: Any, key: Any, default: Any, is_max: bool) -> Any:
    """Return the item that `max` or `min` would. Of equal items, that is the first."""
    if len(given) == 0 or len(default) > int("default" in default and len(given) == 1):
        refuse("min or max is given the wrong arguments", "Correct the call.")
    if len(given) == 2 and key is None:
        one, other = given
        return other if (other > one if is_max else other < one) else one
    best = None
    for item in _candidates(given, key):
        rank = item if key is None else key(item)
        if best is None or (rank > best[0] if is_max else rank < best[0]):
            best = rank, item
    if "default" in default and best is None:
        return default["default"]
    return best[1]  # type: ignore[index]


# Iteration


def any_(items: Any, /) -> bool:
    for item in items:  # noqa: SIM110
        if item:
            return True
    return False


def all_(items: Any, /) -> bool:
    for item in items:  # noqa: SIM110
        if not item:
            return False
    return True


def enumerate_(iterable: Any, start: Any = 0) -> Iterator[Any]:
    number = as_index(start)
    for item in iterable:
        yield number, item
        number += 1


def zip_(one: Any, other: Any, /, *more: Any) -> Iterator[Any]:
    if len(more) > 2:
        refuse("it zips more than four sequences", "Index them in a loop.")
    at = 0
    while _reaches(one, at) and _reaches(other, at):
        if len(more) == 0:
            yield one[at], other[at]
        elif not (_reaches(more[0], at) and _reaches(more[-1], at)):
            return
        elif len(more) == 1:
            yield one[at], other[at], more[0][at]
        else:
            yield one[at], other[at], more[0][at], more[1][at]
        at += 1


def zip_all(rows: Any) -> Iterator[Any]:
    """Yield the tuples of `zip(*rows)`, which are the columns of a board."""
    at = 0
    while rows and all(_reaches(row, at) for row in rows):
        yield tuple(row[at] for row in rows)
        at += 1


def _reaches(items: Any, at: int) -> bool:
    _require_sequence(items)
    return at < len(items)


def _require_sequence(items: Any) -> None:
    if not isinstance(items, (list, tuple, range, np.ndarray)):
        refuse("only a list, a tuple, a range or an array compiles here", "Put list(...) round it.")


def reversed_(items: Any, /) -> Iterator[Any]:
    _require_sequence(items)
    return _backwards(items, len(items))


def _backwards(items: Any, size: int) -> Iterator[Any]:
    for at in range(size - 1, -1, -1):
        yield items[at]


def map_(function: Any, items: Any, /) -> Iterator[Any]:
    for item in items:
        yield function(item)


def filter_(function: Any, items: Any, /) -> Iterator[Any]:
    for item in items:
        if item if function is None else function(item):
            yield item


def next_(items: Any, /, *default: Any) -> Any:
    """Return a generator's first item, as `next` does. A second use of it does not compile."""
    if not is_generator(items) or len(default) > 1:
        refuse("next compiles only for a generator", "Use a loop.")
    for item in items:
        return item
    return default[0]


def product(*given: Any, repeat: Any = 1) -> Iterator[Any]:
    return _product(_repeated(_as_lists(given), as_index(repeat)))


def _as_lists(given: Any) -> Any:
    return () if len(given) == 0 else (list(given[0]), *_as_lists(given[1:]))


def _repeated(factors: Any, times: int) -> Any:
    if times > 4:
        refuse("product compiles only with a fixed repeat of up to 4", "Write nested loops.")
    decline_if(times < 0, "repeat is negative")
    return () if times <= 0 else factors + _repeated(factors, times - 1)


def _product(factors: Any) -> Iterator[Any]:
    if len(factors) == 0:
        yield ()
    else:
        for first in factors[0]:
            for rest in _product(factors[1:]):
                yield first, *rest


def combinations(iterable: Any, r: Any) -> Iterator[Any]:
    if as_index(r) != 2:
        refuse("combinations compiles only for pairs", "Write nested loops.")
    return _pairs(list(iterable))


def _pairs(items: Any) -> Iterator[Any]:
    for first in range(len(items)):
        for second in range(first + 1, len(items)):
            yield items[first], items[second]


def chain(*given: Any) -> Iterator[Any]:
    if len(given) > 0:
        yield from given[0]
        yield from chain(*given[1:])


def chain_all(rows: Any, /) -> Iterator[Any]:
    for row in rows:
        yield from row


def reduce(function: Any, items: Any, /, *initial: Any) -> Any:
    if len(initial) > 1:
        refuse("reduce is given the wrong arguments", "Correct the call.")
    if len(initial) == 1:
        result = initial[0]
        for item in items:
            result = function(result, item)
        return result
    so_far = None  # The result goes in a tuple, since it may itself be None.
    for item in items:
        so_far = (item,) if so_far is None else (function(so_far[0], item),)
    if so_far is None:
        raise TypeError
    return so_far[0]


def xor(left: Any, right: Any, /) -> Any:
    return left ^ right


# Lists and tuples


def list_(items: Any = (), /) -> Any:
    return [item for item in items]  # noqa: C416


def tuple_(items: Any) -> Any:
    return relabel(list(items), tuple)


def _like(items: Any, new: Any) -> Any:
    if not isinstance(items, (list, tuple)):
        refuse("it slices something that is not a list, a tuple or an array", "Use a list.")
    return relabel(new, tuple) if isinstance(items, tuple) else new


def get_slice(items: Any, part: Any) -> Any:
    return _like(items, [items[at] for at in places_in(part, len(items))])


def set_slice(items: Any, part: Any, values: Any) -> None:
    if not isinstance(items, list):
        refuse("it assigns to a slice of something that is not a list", "Use a list.")
    places, new = places_in(part, len(items)), list(values)
    decline_if(len(new) != len(places), "assigning to a slice changes the length of a list")
    for at in range(len(new)):
        items[places[at]] = new[at]


def delete_item(items: Any, place: Any) -> None:
    if not isinstance(items, list):
        refuse("del compiles only for an item of a list", "Make a new one without the item.")
    pop(items, place)


def clear(items: Any, /) -> None:
    shorten(relabel(items, list), 0)


def concatenate(left: Any, right: Any) -> Any:
    both = list(left)
    for item in right:
        append_to_new(both, item)
    return _like(left, both)


def repeat(items: Any, times: Any) -> Any:
    return _like(items, [item for _ in range(times) for item in items])


def extend(items: Any, more: Any, /) -> None:
    for item in list(more) if isinstance(more, list) else more:  # It may be the same list.
        append(items, item)


def insert(items: Any, place: Any, item: Any, /) -> None:
    before = len(items[: as_index(place)])
    append(items, item)
    for at in range(len(items) - 1, before, -1):
        items[at] = items[at - 1]
    items[before] = item


def pop(items: Any, place: Any = -1, /) -> Any:
    item = items[place]
    if place == 0:
        drop_first(items)
        return item
    if place != -1:
        for at in range(int(place) % len(items), len(items) - 1):
            items[at] = items[at + 1]
    shorten(items, len(items) - 1)
    return item


def remove(items: Any, wanted: Any, /) -> None:
    pop(items, index(items, wanted))


def reverse(items: Any, /) -> None:
    for at in range(len(items) // 2):
        items[at], items[-1 - at] = items[-1 - at], items[at]


def count(items: Any, wanted: Any, /) -> int:
    found = 0
    for item in items:
        found += bool(item == wanted)
    return found


def _find(items: Any, wanted: Any) -> int:
    """Return the index of the first item that equals the wanted one, or -1."""
    at = 0
    for item in items:
        if item == wanted:
            return at
        at += 1  # noqa: SIM113
    return -1


def index(items: Any, wanted: Any, /) -> int:
    at = _find(items, wanted)
    decline_if(at < 0, "an item is not in its list")
    return at


def contains(items: Any, wanted: Any) -> bool:
    if isinstance(items, np.ndarray):
        if isinstance(wanted, (list, tuple, range, np.ndarray)):
            return bool((items == wanted).any())
        is_found = False
        for each in items.flat:  # With no early exit, several elements are compared at a time.
            is_found |= bool(each == wanted)
        return is_found
    if isinstance(items, deque):
        return _find(relabel(items, list), wanted) >= 0
    if isinstance(items, dict):
        return _find(keys_and_values(items)[0], hashable(wanted)) >= 0
    if is_set(items):
        return _find(relabel(items, list), hashable(wanted)) >= 0
    return _find(items, wanted) >= 0


def equal_or_none(left: Any, right: Any) -> bool:
    if left is None or right is None:
        return left is None and right is None
    return bool(present(left) == present(right))


def equal_sequences(left: Any, right: Any) -> bool:
    if len(left) != len(right):
        return False
    for at in range(len(left)):  # noqa: SIM110
        if left[at] != right[at]:
            return False
    return True


def order(left: Any, right: Any) -> int:
    """Compare two sequences: negative if the first sorts earlier, positive if later, else 0."""
    for at in range(min(len(left), len(right))):
        if left[at] != right[at]:
            return -1 if left[at] < right[at] else 1
    return len(left) - len(right)


def sorted_(items: Any, /, *, key: Any = None, reverse: Any = False) -> Any:
    if is_set(items) and key is not None:
        refuse("it depends on the order of a set", "Use a list.")
    result = list(_in_any_order(items))
    sort(result, key=key, reverse=reverse)
    return result


def sort(items: Any, /, *, key: Any = None, reverse: Any = False) -> None:
    """Sort a list by insertion. That is stable, so it gives the same order as Python's sort."""
    pairs = [(item if key is None else key(item), item) for item in items]
    is_reversed = as_index(reverse) != 0
    for end in range(1, len(pairs)):
        pair, at = pairs[end], end
        while at and (pairs[at - 1][0] < pair[0] if is_reversed else pair[0] < pairs[at - 1][0]):
            pairs[at] = pairs[at - 1]
            at -= 1
        pairs[at] = pair
    for at in range(len(pairs)):
        items[at] = pairs[at][1]


def copy(values: Any, /) -> Any:
    if isinstance(values, np.ndarray):
        return np.array(values)
    if not isinstance(values, list):
        refuse("it copies something that is not a list or an array", "Use a list or an array.")
    return list(values)


def deepcopy(values: Any, /) -> Any:
    if not isinstance(values, list):
        return copy(values)
    copies: list[Any] = []
    for item in values:
        if isinstance(item, list):
            for each in item:
                _require_immutable(each)
            first = 0  # A row that occurs twice is copied once.
            while not is_same_list(values[first], item):
                first += 1
            copies.append(copies[first] if first < len(copies) else list(item))
        else:
            _require_immutable(item)
            copies.append(item)
    return copies


def _require_immutable(item: Any) -> None:
    if isinstance(item, (list, tuple, dict, deque, np.ndarray)) or is_set(item):
        refuse("deepcopy compiles only for rows of numbers", "Copy each part in a comprehension.")


# Deques. Each is a list.


def deque_(iterable: Any = ()) -> Any:
    return relabel(list(iterable), deque)


def deque_append(queue: Any, item: Any, /) -> None:
    append(relabel(queue, list), item)


def appendleft(queue: Any, item: Any, /) -> None:
    insert(relabel(queue, list), 0, item)


def deque_extend(queue: Any, more: Any, /) -> None:
    extend(relabel(queue, list), more)


def deque_pop(queue: Any, /) -> Any:
    return pop(relabel(queue, list))


def popleft(queue: Any, /) -> Any:
    return pop(relabel(queue, list), 0)


# Sets. Each is a list with no repeats, whose order is never shown.


def _in_any_order(items: Any) -> Any:
    return relabel(items, list) if is_set(items) else items


def set_(items: Any = (), /) -> Any:
    members = relabel([], set)
    update(members, items)
    return members


def add(members: Any, item: Any, /) -> None:
    if item not in members:
        append(relabel(members, list), item)


def update(members: Any, more: Any, /) -> None:
    for item in _in_any_order(more):
        add(members, item)


def discard(members: Any, item: Any, /) -> None:
    items = relabel(members, list)
    at = _find(items, hashable(item))
    if at >= 0:
        items[at] = items[-1]
        pop(items)


def set_remove(members: Any, item: Any, /) -> None:
    decline_if(item not in members, "an item is not in its set")
    discard(members, item)


def set_pop(members: Any, /) -> None:
    refuse("it depends on the order of a set", "Keep what is to be popped in a list.")


def difference_update(members: Any, others: Any, /) -> None:
    for item in list(_in_any_order(others)):  # It may be the same set.
        discard(members, item)


def set_copy(members: Any, /) -> Any:
    if may_be_frozen(members):
        refuse("it makes a new frozenset", "Use a set.")
    return set(members)


def union(members: Any, others: Any, /) -> Any:
    both = set_copy(members)
    update(both, others)
    return both


def difference(members: Any, others: Any, /) -> Any:
    rest = set_copy(members)
    difference_update(rest, others)
    return rest


def intersection(members: Any, others: Any, /) -> Any:
    """Return what two sets share. Of equal items, such as 1 and 1.0, Python may keep either."""
    wanted = set(others)
    either = relabel(union(members, wanted), list)
    return {item for item in either if item in members and item in wanted}


def issubset(members: Any, others: Any, /) -> bool:
    allowed = set(others)
    return all(item in allowed for item in relabel(members, list))


def isdisjoint(members: Any, others: Any, /) -> bool:
    return not any(item in members for item in _in_any_order(others))


def issuperset(members: Any, others: Any, /) -> bool:
    return issubset(set(others), members)


def equal_sets(left: Any, right: Any) -> bool:
    return len(left) == len(right) and all(item in right for item in relabel(left, list))


# Dicts


def dict_(items: Any = (), /) -> Any:
    return dict_of_pairs(items.items() if isinstance(items, dict) else items)


def dict_of_pairs(pairs: Any) -> Any:
    table = {}
    for key, value in pairs:
        table[key] = value
    return table


def dict_item(table: Any, key: Any) -> Any:
    keys, values = keys_and_values(table)
    at = _find(keys, hashable(key))
    decline_if(at < 0, NO_SUCH_KEY)
    return values[at]


def set_dict_item(table: Any, key: Any, value: Any) -> None:
    keys, values = keys_and_values(table)
    at = _find(keys, hashable(key))
    if at < 0:
        append(keys, key)
        append(values, value)
    else:
        values[at] = value


def dict_get(table: Any, key: Any, default: Any = None, /) -> Any:
    return table[key] if key in table else default  # noqa: SIM401


def setdefault(table: Any, key: Any, default: Any = None, /) -> Any:
    if key not in table:
        table[key] = default
    return table[key]


def _entries(table: Any) -> Iterator[Any]:
    keys, values = keys_and_values(table)
    size = len(keys)
    for at in range(size):
        yield keys[at], values[at]
        decline_if(len(keys) != size, "a dict grows during a loop over it")


def dict_items(table: Any, /) -> Any:
    return as_view(_entries(table))


def dict_keys(table: Any, /) -> Any:
    return as_view(key for key, _ in _entries(table))


def dict_values(table: Any, /) -> Any:
    return as_view(value for _, value in _entries(table))
