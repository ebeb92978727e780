"""Statistics, as pure functions of counts: ratings, Elo differences, the SPRT and Swiss rules."""
