"""The `llm` agent: a language model on a server, which is asked for each move afresh.

`llm_prompt` writes the question, `chat` carries it, and `llm_reply` reads the move in the answer.
"""

import os
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from time import perf_counter
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import urlsplit

from arena.agents.llm_prompt import DEFAULT_TEMPLATE, HOW_TO_ANSWER, check_template, prompt_for
from arena.agents.llm_reply import NoMoveError, move_in
from arena.core.agent import Agent, AgentSpec, ForfeitError, Turn, decision_from
from arena.core.decision import Decision
from arena.core.errors import InputError, Unavailable
from arena.core.extras import require
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.options import REQUIRED, OptionError, option
from arena.core.position import Position
from arena.core.record import Termination
from arena.core.secrets import Secrets
from arena.core.source import File, Options
from arena.core.text import read_text
from arena.core.waiting import waiting

if TYPE_CHECKING:
    from arena.agents.chat import Chat, Message, Reply

_NOT_PART_OF_PLAY = ("key_env", "price", "timeout", "patience")
"""The options that change no move, and so can be edited without any game being paid for again."""
_FIELDS_THAT_ARENA_SETS = ("model", "messages", "stream", "n")
_LONGEST_REPLY_SENT_BACK = 4000
"""How much of the end of a reply with no move the model is shown when it is asked again."""


@dataclass(frozen=True, kw_only=True)
class LlmSpec(AgentSpec):
    """A language model, on any server that speaks the OpenAI chat protocol."""

    name = "llm"
    gives_scores = False
    calls_a_server = True

    model: str = option(REQUIRED, "the model's name on the server")
    url: str | None = option(None, "the server, as http://localhost:8080/v1; by default OpenAI's")
    key_env: str | None = option(None, "the variable with the key; a url gets no key without this")
    options: Options | None = option(None, "further fields of the request, as {temperature: 0}")
    prompt: File | None = option(None, "a template file, with fields such as {board}")
    retries: int = option(2, "further tries after a reply with no legal move", ge=0, le=20)
    price: Options | None = option(None, "a million tokens' price, as {input: 0.1, output: 0.4}")
    timeout: float = option(600, "the seconds to wait for one reply", gt=0, le=86_400)
    patience: float = option(120, "the seconds to wait out a failing server", ge=0, le=86_400)

    def __post_init__(self) -> None:
        if not self.model:
            raise OptionError("model", "give the model's name.")
        if self.url is not None and not _is_web_address(self.url):
            raise OptionError("url", "write an address such as http://localhost:8080/v1.")
        name = self.key_env
        if name is not None and (not name.isidentifier() or Secrets([name]).hide(name) != name):
            raise OptionError("key_env", "give the variable's name, such as MY_KEY, not the key.")
        for field in _FIELDS_THAT_ARENA_SETS:
            if field in (self.options or {}):
                raise OptionError("options", f'Arena decides "{field}" itself. Remove it.')
        if self.price and not _is_price(self.price):
            raise OptionError("price", "give two numbers, as in {input: 0.1, output: 0.4}.")

    def for_game(self, game: Game) -> Self:
        try:
            check_template(self.template)
        except InputError as error:
            raise OptionError("prompt", str(error)) from None
        return self

    def definition(self) -> dict[str, Any]:
        whole = super().definition()
        return {key: value for key, value in whole.items() if key not in _NOT_PART_OF_PLAY}

    def written_definition(self) -> dict[str, Any]:
        return self.definition()

    @cached_property
    def template(self) -> str:
        """The text from which each prompt is made."""
        if self.prompt is None:
            return DEFAULT_TEMPLATE
        self.prompt.check_unchanged()
        return read_text(self.prompt.path, 1, allow_latin_1=True).strip()

    def make_agent(self, game: Game, limits: Limits) -> Agent:
        return LlmAgent(self, self._connect())

    def has_price(self) -> bool:
        return bool(self.price)

    def check_server(self, game: Game) -> None:
        with closing(self._connect()) as chat:
            chat.reply_to([{"role": "user", "content": "Reply with the word OK."}], patience=0)

    def _connect(self) -> "Chat":
        require("llm", "A language model")
        from arena.agents.chat import Chat

        return Chat(self.model, self.url, self._key(), dict(self.options or {}), self.timeout)

    def _key(self) -> str | None:
        """Return the key to send, or None for a server that is sent none."""
        if self.url and not self.key_env:
            return None
        variable = self.key_env or "OPENAI_API_KEY"
        key = os.environ.get(variable, "").strip()
        if not key:
            raise InputError(f"the environment variable {variable} is not set. Put the key in it.")
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{variable} holds a line break or other character that no key has.")
        return key


class LlmAgent(Agent):
    """The running `llm` agent. It remembers nothing from one move to the next."""

    counts_nodes = False

    def __init__(self, spec: LlmSpec, chat: "Chat") -> None:
        self._spec, self._chat = spec, chat

    def close(self) -> None:
        self._chat.close()

    def choose(self, position: Position, turn: Turn) -> Decision:
        prompt = prompt_for(position, self._spec.template)
        messages: list[Message] = [{"role": "user", "content": prompt}]
        replies: list[Reply] = []
        transcript: list[str] = []
        for _ in range(1 + self._spec.retries):
            reply = self._reply_to(messages, turn)
            replies.append(reply)
            if reply.reasoning:
                transcript.append(f"<think>{reply.reasoning}</think>")
            transcript.append(reply.text)
            turn.report(**self._usage(replies))
            try:
                move = _move_of(reply, position)
            except NoMoveError as error:
                fault = str(error)
            else:
                turn.report(illegal_replies=len(replies) - 1, text=self._text(transcript))
                return decision_from(move, turn)
            transcript.append(f"[Not accepted: {fault}]")
            turn.report(illegal_replies=len(replies), text=self._text(transcript))
            messages += [
                {"role": "assistant", "content": reply.text[-_LONGEST_REPLY_SENT_BACK:] or "..."},
                {"role": "user", "content": f"That was not accepted: {fault}. {HOW_TO_ANSWER}"},
            ]
        raise ForfeitError(Termination.ILLEGAL_MOVE, self._chat.secrets.hide(fault))

    def _reply_to(self, messages: "list[Message]", turn: Turn) -> "Reply":
        """Get one reply. The agent's clock runs only during the call that succeeds."""
        from arena.agents.chat import RefusedError

        began = perf_counter()
        try:
            with waiting():
                reply = self._chat.reply_to(messages, self._spec.patience)
        except RefusedError as error:
            raise Unavailable(str(error)) from None  # The other games may still be played.
        turn.began += perf_counter() - began - reply.seconds
        return reply

    def _usage(self, replies: "list[Reply]") -> dict[str, Any]:
        """Add up the tokens and cost of one move's replies. A count never given is left out."""
        usage: dict[str, Any] = {}
        read = [each.input_tokens for each in replies if each.input_tokens is not None]
        written = [each.output_tokens for each in replies if each.output_tokens is not None]
        if read:
            usage["input_tokens"] = sum(read)
        if written:
            usage["output_tokens"] = sum(written)
        price = self._spec.price
        if price and (any(read + written) or not any(price.values())):  # Free needs no count.
            usage["cost"] = (sum(read) * price["input"] + sum(written) * price["output"]) / 1e6
        return usage | {"retries": len(replies) - 1}

    def _text(self, transcript: list[str]) -> str:
        return self._chat.secrets.hide("\n\n".join(transcript))


def _move_of(reply: "Reply", position: Position) -> str:
    """Return the move in a reply, allowing for a reply that ran out of tokens."""
    try:
        move = move_in(reply.text, position)
    except NoMoveError as error:
        if reply.is_cut_off:
            raise NoMoveError(f"the reply was cut off at the token limit, and {error}") from None
        raise
    could_go_on = any(each != move and each.startswith(move) for each in position.legal_moves())
    if reply.is_cut_off and could_go_on and reply.text.lower().endswith(move.lower()):
        raise NoMoveError("the reply was cut off at the token limit, perhaps within its move")
    return move


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_host = bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return has_host and parts.scheme in ("http", "https") and url.isprintable() and " " not in url


def _is_price(price: Options) -> bool:
    are_amounts = all(type(each) in (int, float) and 0 <= each < 1e9 for each in price.values())
    return are_amounts and set(price) == {"input", "output"}
