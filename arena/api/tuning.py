from arena.api.runs import tune as tune  # forward
