"""How sure a result is: Elo, ratings and the SPRT, as pure functions of counts."""
