from arena.api.analysis import search_steps_json


def Stepper() -> object:  # noqa: N802  # forward: search_steps_json
    return search_steps_json
