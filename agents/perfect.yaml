# Full minimax: it searches to the end of the game and never guesses.
type: minimax
