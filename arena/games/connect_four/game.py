from arena.games.connect_four import ConnectFour as ConnectFour  # forward
