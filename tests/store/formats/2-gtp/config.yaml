game: go:size=7
games_per_pair: 6
agents:
  - {name: gnugo, type: gtp, command: [gnugo, --mode, gtp], options: {level: 1}}
  - random
