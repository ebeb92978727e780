"""A base class for the parts of a result that a program may index as it would the JSON."""

from typing import Any


class Subscriptable:
    """Lets a field be read with brackets too: `seats["first"]` is `seats.first`."""

    def __getitem__(self, key: str) -> Any:
        return vars(self)[key]
