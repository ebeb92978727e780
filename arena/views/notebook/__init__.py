"""What results look like in Jupyter."""


def draw(value: object, form: str) -> str:
    from arena.views.notebook import html

    return html.picture(value) if form == "svg" else html.draw(value)
