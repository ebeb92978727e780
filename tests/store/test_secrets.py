"""A run folder can be passed around: no key or password is in any of its files."""

import json
import sqlite3
import sys
from contextlib import closing

import pytest
import yaml

import arena
from arena.api.stored_specs import reload_agent
from arena.core.secrets import Secrets
from arena.games import GAMES

KEY = "sk-DUMMY"
PLAYS = "def choose(position, context, **options): return position.legal_moves()[0]"
BLABS = """
def choose(position, context, **options):
    print(options)
    context.report(text=f"I was given {options}")
    raise PermissionError(f"refused: {options}")
"""


def files_with(secret, folder):
    return [
        path.name
        for path in folder.rglob("*")
        if secret in path.name or (path.is_file() and secret.encode() in path.read_bytes())
    ]


def config_of(agent, **keys):
    return {"game": "tic-tac-toe", "games_per_pair": 2, "agents": [agent, "random"], **keys}


@pytest.mark.parametrize(
    "setting",
    [
        {"api_key": "DUMMY"},
        {"llm": {"openAiApiKey": "DUMMY"}},
        {"API Key": "a DUMMY phrase"},
        {"api_keys": ["one-DUMMY", "two-DUMMY"]},
        {"token": "DUMMY123"},
        {"password": 'it\'s "DUMMY"\\'},
        {"credentials": {"anything": "DUMMY123"}},
        {"headers": {"Authorization": "Bearer DUMMY123"}},
        {"service": KEY},
        {"service": "0aDUMMY1b2c3d4e5f6g7h8i9j0k"},
        {"url": "postgres://me:DUMMY@db.example/games"},
        {"url": "https://example.com/v1?model=big&key=DUMMY123"},
        ["bot", "--api-key", "DUMMY"],
        ["bot", "--password=DUMMY"],
        ["env", "SERVICE_TOKEN=DUMMY123", "bot"],
        ["curl", "-H", "X-Api-Key: DUMMY"],
        ["sh", "-c", "bot --secret DUMMY --fast"],
    ],
)
def test_a_secret_is_hidden_however_it_is_written_out(setting):
    secrets = Secrets([setting])
    for text in (repr(setting), json.dumps(setting), yaml.safe_dump(setting)):
        assert "DUMMY" not in secrets.hide(text)


def test_ordinary_options_are_kept():
    options = {
        "max_tokens": 100_000,
        "token": "yellow",
        "key": "X",
        "model": "gpt-4o-mini-2024-07-18",
        "api_key_env": "OPENAI_API_KEY",
        "weights": "runs/task-12345/step100.npz",
        "revision": "0123456789abcdef0123456789abcdef01234567",
        "url": "http://localhost:8000/v1",
        "use_password": False,
        "sort_key": "centre_first",
        "state_dict_key": "model_state_dict",
        "cache_key": "connect-four-v1",
        "on_pass": "keep_playing",
        "eos_token": "<|endoftext|>",
        "backend": "sk-learn",
        "net": "ppoConnect4Selfplay100000steps",
        "api_key": "ollama",
    }
    assert Secrets([options]).hide(options) == options


def test_a_secret_that_is_cut_short_is_hidden():
    key = "sk-" + "DUMMY0123456789" * 4
    hidden = Secrets([{"api_key": key}]).hide(f"bad key {key[:30]}... and ...{key[-20:]}")
    assert hidden == "bad key $ARENA_SECRET_1... and ...$ARENA_SECRET_1"


def test_plain_words_that_a_secret_happens_to_hold_are_kept():
    secrets = Secrets([{"password": "connect-four-is-fun"}])
    assert secrets.hide("connect-four: connect-four-is-fun") == "connect-four: $ARENA_SECRET_1"


def test_a_key_in_the_environment_is_hidden(monkeypatch):
    monkeypatch.setenv("SERVICE_API_KEY", "DUMMY-12345")
    assert "DUMMY" not in Secrets().hide("401: DUMMY-12345 is no longer valid")


def test_a_comment_loses_its_key_and_nothing_else_is_touched():
    secrets = Secrets([{"depth": 4}])
    assert "DUMMY" not in secrets.hide_in_config("# api_key: DUMMY\n# the secret: depth")
    assert secrets.hide("minimax:depth=4") == "minimax:depth=4"


@pytest.mark.slow
def test_no_file_of_a_marking_run_holds_a_secret(tmp_path, write):
    write("class/ann.py", BLABS)
    write("class/bob.py", f"raise ValueError('{KEY}')")
    write("bot.py", "import sys; sys.exit(str(sys.argv))")
    text = f"""
        game: tic-tac-toe
        games_per_pair: 2
        format: gauntlet
        challengers: [class/*]
        agents:
          - {{name: class, type: python, source: class/*.py, options: {{api_key: {KEY}}}}}
          - {{type: python, source: class/ann.py, sweep: {{options.token: [1-DUMMY, 2-DUMMY]}}}}
          - "process:command=[{sys.executable},bot.py,--password,DUMMY],options={{depth: 33}}"
        expect:
          - {{agent: class/*, min_horizon: 1, points: 1}}
        # api_key: old-DUMMY
    """
    results = arena.run(write("config.yaml", text), tmp_path / "out", workers=1)
    assert files_with("DUMMY", tmp_path / "out") == []
    assert "report.html" in files_with("depth: 33", tmp_path / "out")
    assert len(results.standings) == 5
    assert "refused: {'api_key': '$ARENA_SECRET_" in " ".join(results.games.detail)


@pytest.mark.slow
def test_a_tuned_agent_is_used_by_giving_its_secret_again(tmp_path, write, monkeypatch):
    source = write(
        "bot.py", PLAYS.replace("return", "assert options['api_key'][3:] == 'DUMMY'; return")
    )
    agent = {"name": "bot", "type": "python", "source": source, "options": {"api_key": KEY, "x": 1}}
    tune = {"agent": "bot", "ranges": {"options.x": [0, 2]}, "games": 40}
    arena.tune(config_of(agent, tune=tune), tmp_path / "out", workers=1)
    assert files_with(KEY, tmp_path / "out") == []
    again = config_of(str(tmp_path / "out/tuned.yaml"))
    with pytest.raises(arena.InputError, match="Set the environment variable ARENA_SECRET_1"):
        arena.run(again)
    monkeypatch.setenv("ARENA_SECRET_1", KEY)
    assert set(arena.run(again, workers=1).games.termination) == {"rules"}


@pytest.mark.slow
def test_a_stored_agent_is_loaded_again_once_its_secret_is_given(tmp_path, write, monkeypatch):
    agent = {"type": "python", "source": write("bot.py", PLAYS), "options": {"api_key": KEY}}
    stored = arena.run(config_of(agent), tmp_path / "out", workers=1)._summary.plan.participants[0]
    game = next(each for each in GAMES if each.name == "tic-tac-toe")()
    with pytest.raises(arena.InputError, match="Set the environment variable ARENA_SECRET_1"):
        reload_agent(stored, game)
    monkeypatch.setenv("ARENA_SECRET_1", KEY)
    assert reload_agent(stored, game).spec.options == {"api_key": KEY}


@pytest.mark.slow
def test_a_folder_that_holds_a_secret_loses_it_and_keeps_its_games(tmp_path, write, monkeypatch):
    agent = {"type": "python", "source": write("bot.py", BLABS), "sweep": {"options.key": [KEY]}}
    config, out = config_of(agent), tmp_path / "out"
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(Secrets, "hide", lambda self, value: value)
        before = arena.run(config, out, workers=1)
    with closing(sqlite3.connect(out / "arena.db")) as db:
        db.executescript(
            f"PRAGMA secure_delete = OFF; INSERT INTO notes VALUES ('x', '{KEY * 5000}'); "
            "DELETE FROM notes WHERE name = 'x';"
        )
    assert {"arena.db", "games.csv", f"bot-{KEY}.log"} <= {*files_with(KEY, out)}
    after = arena.run(config, out, workers=1)
    assert files_with(KEY, out) == []
    assert (after.played_now, [*after.games.game_id]) == (0, [*before.games.game_id])
