# GNU Go. It needs no flags, but these three have it play by the referee's rules from the start:
# area scoring, every stone counted as alive, and no repeated board.
type: gtp
command: [gnugo, --mode, gtp, --chinese-rules, --capture-all-dead, --positional-superko]
options: {level: 1}
