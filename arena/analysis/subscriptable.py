"""A base class that lets a result's fields be read as `result["name"]`, just as in its JSON."""

from typing import Any


class Subscriptable:
    """Lets a field be read with brackets too: `seats["first"]` is `seats.first`."""

    def __getitem__(self, key: str) -> Any:
        return vars(self)[key]
