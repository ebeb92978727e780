from arena.api.explaining import GameJudge as GameJudge  # forward
from arena.api.explaining import judge_run


def RunJudge() -> object:  # noqa: N802  # forward: judge_run
    return judge_run
