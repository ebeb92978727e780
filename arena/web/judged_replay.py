"""What a served replay shows once its moves are judged: true values, blunders, and a key move."""

from typing import Any

from arena.analysis.annotate import Depths, JudgedGame
from arena.analysis.explain import loss_in
from arena.core.game import Game
from arena.core.position import line_to
from arena.tournament.replays import blunder_of

_VALUE_AS_NUMBER = {"win": 1, "draw": 0, "loss": -1}
_SEATS = {"first": [0], "second": [1], "either": [0, 1]}


def explained_in_report(replay: dict[str, Any], sample: list[dict[str, Any]]) -> dict[str, Any]:
    """Return the fields that explain a loss, if the report's `sample` has proved its losing move.

    The page can show these at once, while all the moves are being judged.
    """
    for each in sample:
        if "blunders" in each and (each["id"], each["moves"]) == (replay["id"], replay["moves"]):
            return {field: each[field] for field in ("ply", "explanation", "blunders")}
    return {}


def truth_of(game: Game, judged: JudgedGame, depths: Depths, blunderer: str) -> dict[str, Any]:
    """Return the true value of each position of a game, and its blunders, as JSON for replay.js.

    A value is 1, 0 or -1 from the first player's side, or None if it is not known. `blunderer` says
    whose blunder the reader has come to see: "first", "second", "either", or "" for nobody's.
    """
    line = line_to(judged.played.record.last_position(game))
    values: list[int | None] = [None] * len(line)
    for move in judged.moves:
        for ply, value in ((move.ply - 1, move.value), (move.ply, move.value_after)):
            if value:
                values[ply] = _VALUE_AS_NUMBER[value] * (-1 if move.player else 1)
    blunders = [blunder_of(line[m.ply - 1], m.ply, m.better) for m in judged.moves if m.is_blunder]
    unjudged = sum(move.is_blunder is None for move in judged.moves)
    remark = f"The true value is out of reach for {unjudged} of the {len(judged.moves)} moves."
    truth = {"values": values, "blunders": blunders, "remark": remark if unjudged else ""}
    return truth | _key_move(game, judged, depths, _SEATS.get(blunderer, []))


def _key_move(game: Game, judged: JudgedGame, depths: Depths, seats: list[int]) -> dict[str, Any]:
    """Return the ply at which a replay should open, if there is one, and the words that explain it.

    That is the move that lost the game. But if the reader wants a blunder by a player in `seats`,
    and the losing move is no such blunder, it is the last one that is.
    """
    loss = loss_in(game, judged, depths) if judged.played.is_lost_by_rules else None
    losing_ply = loss.blunder_ply if loss else None
    wanted = {move.ply: move for move in judged.moves if move.is_blunder and move.player in seats}
    if wanted and losing_ply not in wanted:
        move = wanted[max(wanted)]
        sentence = (
            f"{move.agent} played {move.move} at ply {move.ply}, which turned a {move.value} "
            f"into a {move.value_after}."
        )
        return {"ply": move.ply, "explanation": sentence}
    if loss is None:
        return {}
    if losing_ply is None:
        return {"note": loss.sentence()}
    return {"ply": losing_ply, "explanation": loss.sentence()}
