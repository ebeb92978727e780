"""What the name of a function, a parameter or a variable suggests that it is.

A name only says what to try, and in which order. The trials decide.
"""

import re
import unicodedata
from functools import lru_cache

DEPTH_LIMIT = re.compile(r"depth|^(max_?)?pl(y|ies)$|look_?ahead|profund|profond|tiefe", re.I)
PLAYOUTS = re.compile(
    r"iter(ation)?s?$|sims$|(simulation|rollout|playout)(s|_?num|_?count)|n_(playout|rollout)"
    r"|(^|_)tr(y|ies|ials)(_|$)|budget",
    re.I,
)
BOARD_NAME = re.compile(
    r"(?i)^_*(?:(?:create|make|new|init\w*?|empty|start\w*?|reset|game|the|my|chess)_?)*"
    r"(?:board|grid|field|state|matrix|cells|pits|holes|tablero|plateau|tabuleiro)(?:_?state)?$"
)
"""Matches the name of a variable that holds a board, or of a function that makes one.

A name is needed, as nothing in its contents tells an empty board from a table of counts.
"""


class Words:
    """Some words. `name in words` tells whether one is part of a name such as `aiPiece`.

    Write them without accents. Chinese has no spaces, so its words are found within longer ones.
    """

    def __init__(self, words: str) -> None:
        patterns = (each if each.isascii() else f".*{each}.*" for each in words.split())
        self._pattern = re.compile("|".join(patterns))

    def __contains__(self, name: str) -> bool:
        return any(map(self._pattern.fullmatch, _words_in(name)))


@lru_cache(maxsize=10_000)
def _words_in(name: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", name)
    plain = "".join(each for each in letters if not unicodedata.combining(each))
    parts = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_A-Za-z]+", plain)
    return [each.lower() for each in parts]


COMPUTER = Words(
    "ai ia comp computer cpu bot machine robot pc agent computador.? ordinateur ordenador maquina "
    "人机 电脑"
)
HUMAN = Words("human[oe]? humain hu user person")
OPPONENT = Words("opp opponent oponent enemy other rival adversary their")
SIDE = Words(
    r"\w*player \w*piece \w*mark marker symbol sym letter sign colou?r side turn token tile stone "
    "disc disk chip coin who me my mover team role choice char jugador jogador joueur spieler"
)
TURN = Words("turn current curr cur active next whose")
MAXIMISING = Words(r"(is)?max (is)?maxi\w* (is)?min (is)?minimi\w* maxplayer maxturn is")
MINIMISING = Words(r"min minimi[sz]\w*")
ALPHA, BETA = Words("alpha alfa"), Words("beta")
BOARD = Words(
    r"\w*board \w*state grid position pos game node field table matrix cells squares b bo brd "
    "tablero tabuleiro plateau grille brett fen"
)
MOVES = Words("moves actions available valid legal possible locations")
LAST_MOVE = Words("last prev previous")
ONE_MOVE = Words("move action row col column x y i j r c index idx cell square pit spot")
ROWS, COLUMNS = Words("rows? height h"), Words("cols? columns? width w")
SIZE = Words("size n dim dimension pits? houses holes")
EXTENT = Words("size dim dimension rows cols columns height width")
LENGTH = Words("len length")
LINE = Words(r"win\w* connect chain streak line window run in")
SEEDS = Words("stones? seeds? beads marbles")
PITS, STORE = (
    Words("pits houses holes"),
    Words("stores? mancalas? kalah[as]? banks? homes? goals? scores?"),
)
SECONDS = Words("time timeout seconds")
AGENT = Words(
    r"ai ia comp\w* cpu bot agent best\w* optimal choose select pick decide decision think search "
    r"strategy predict solve smart \w*minimax minmax negamax alpha\w* mcts"
)
MOVING = Words(r"\w*move play action act turn step")
PLAYING = Words(
    r"\w*move play drop place push put insert add mark set update apply result make do sow turn"
)
QUERY = Words(r"is can get valid\w* legal check undo print draw show random has find")
DIFFICULTY = Words("difficulty level difficulte dificultad dificuldade")
LEVEL = Words(
    r"level difficult\w* dificul\w* depth strength ahead plies easy hard nivel niveau facile? "
    r"dificil difficile profund\w* profond\w* schwierigkeit\w* 难度 深度 困难"
)
"""The words with which a program asks a person how well it should play."""
TALLY = Words(r"scores? wins? won losses draws ties games nodes calls name points time winner")
HELPING = Words(r"is check valid\w* legal available possible moves print show eval\w* score value")
ASKING = Words("get find make next calculate generate")
_EASY = r"random easy beginner novice facil\w* leicht einfach kolay 简单 容易 初级"
_MEDIUM = "medium normal intermediate moyen medio mittel orta 中等 普通 中级"
_HARD = r"hard difficult dificil\w* difficile advanced schwer zor 困难 高级"
_HARDEST = "impossible imposible impossivel unbeatable expert master insane hardest 专家 大师"
NAMED_LEVEL = Words(f"{_EASY} {_MEDIUM} {_HARD} {_HARDEST} level depth")
"""The words on the buttons with which a person picks a level."""
_STRENGTHS = (
    Words(f"{_EASY} dumb weak"),
    Words(_MEDIUM),
    Words(rf"{_HARD} smart strong \w*minimax minmax alpha\w* mcts"),
    Words(f"{_HARDEST} perfect"),
)
USUAL_STRENGTH = 1


def names_a_limit(name: str) -> bool:
    """Tell whether a name suggests a search's depth, or its number of playouts."""
    return bool(DEPTH_LIMIT.search(name) or PLAYOUTS.search(name))


def names_a_side(name: str) -> bool:
    """Tell whether a name suggests one of the players, or whose turn it is."""
    return any(name in kind for kind in (SIDE, TURN, COMPUTER, HUMAN, OPPONENT, MAXIMISING))


def strength_of(label: str) -> int:
    """Return how hard a level sounds, from 0 for "easy" to 3 for "impossible"."""
    ranks = (rank for rank, each in enumerate(_STRENGTHS) if label in each)
    return max(ranks, default=USUAL_STRENGTH)
