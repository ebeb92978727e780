"""Saving the random generators that a user's code draws on, and putting them back."""

import random

import numpy as np
import pytest

from arena.plugins.fresh_games.seeding import RandomGenerators, keeping_global_generators

# Normal numbers are made in pairs, so every other draw only takes a spare one.
DRAWS = [random.random, lambda: random.gauss(0, 1), np.random.random, np.random.normal]


@pytest.mark.parametrize("draw", DRAWS)
def test_every_draw_is_seen_and_can_be_taken_back(draw):
    generators = RandomGenerators()
    for _ in range(3):
        saved, number = generators.state(), draw()
        assert generators.state() != saved
        assert generators.set_state(saved)
        assert draw() == number


@pytest.mark.parametrize("draw", DRAWS)
def test_the_calling_program_draws_what_it_would_have(draw):
    for _ in range(3):
        with keeping_global_generators():
            number = draw()
        assert draw() == number
