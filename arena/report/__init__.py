"""Tables of results, and the views of them."""
