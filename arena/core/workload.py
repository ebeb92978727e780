"""How many games fall to this process, so that a search can tell how large its job is."""


class Workload:
    """The games that this process has begun and is still to be given. Only a worker has any."""

    def __init__(self) -> None:
        self.games_begun = 0
        self.games_in_all = 0

    def foresee(self, seconds: float) -> float:
        """Return how long all the games will take, if those that have begun took `seconds`.

        During the first game, this is only a lower bound. With no games, it is `seconds` itself.
        """
        return seconds * self.games_in_all / self.games_begun if self.games_begun else seconds


WORKLOAD = Workload()
