from arena.results.rated import Rated
from arena.views import text
from arena.views.run import ratings_document


def render_rated(rated: Rated) -> str:  # forward
    return text.render(ratings_document(rated))
