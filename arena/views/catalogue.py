from typing import Any

from arena.views import text
from arena.views.listings import catalogue_document


def render(catalogue: Any) -> str:  # forward
    return text.render(catalogue_document(catalogue))
