"""Showing results.

Each kind of result is built into a `document.Document` by one module, such as `run` or
`feedback`. The modules `text`, `markdown` and `html.render` can then draw any document.
"""
