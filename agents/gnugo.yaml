# GNU Go. The referee scores by area and counts every stone as alive, so the engine must do the
# same and take dead stones off before it passes. It must also avoid repeating a board: a draw.
type: gtp
command: [gnugo, --mode, gtp, --chinese-rules, --capture-all-dead, --positional-superko]
options: {level: 1}
