from arena.core.compiled import zeroed_words as zeroed_words  # forward
