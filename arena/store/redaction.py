"""Removing API keys and passwords from a run folder in which an earlier run stored them."""

import json
from pathlib import Path

from arena.core.messages import notify
from arena.core.record import reworded_reports
from arena.core.secrets import Secrets
from arena.store.folder import Folder


def redact_folder(folder: Folder, known: Secrets) -> None:
    """Remove secrets from all of a folder's files, if its stored plan holds any.

    `known` are the secrets of the new run. The plan is the last thing to change, so that the next
    run finishes the work if this one is killed.
    """
    db = folder.connection
    if not (row := db.execute("SELECT json FROM plan").fetchone()):
        return
    plan = json.loads(row[0])
    agents, config = plan.get("participants", []), plan.get("config", "")
    specs = [plan.get("game_spec", {}), *(each.get("written") or {} for each in agents)]
    passed_on = [spec.get(key) for spec in specs for key in ("options", "command")]
    secrets = known.with_those_in(passed_on)
    if secrets.hide(passed_on) == passed_on and secrets.hide_in_config(config) == config:
        return
    secrets = secrets.with_those_in([each.get("spec") for each in agents])
    for path in [*folder.path.glob("logs/*.log"), *folder.path.glob("explain/*.svg")]:
        _redact_in_place(path, secrets)
    for (name,) in db.execute("SELECT DISTINCT name FROM files").fetchall():
        _redact_derived(folder, name, secrets)
    db.create_function("hide", 1, secrets.hide)
    db.create_function("hide_in_json", 1, lambda text: json.dumps(secrets.hide(json.loads(text))))
    db.create_function("hide_in_reports", 1, lambda packed: reworded_reports(packed, secrets.hide))
    db.execute("PRAGMA secure_delete = ON")
    with db:
        db.execute("UPDATE games SET detail = hide(detail) WHERE termination != 'rules'")
        db.execute("UPDATE games SET reports = hide_in_reports(reports) WHERE reports NOT NULL")
        db.execute("UPDATE notes SET json = hide_in_json(json)")
        db.execute("UPDATE files SET current = 0")
    db.execute("VACUUM")  # What was deleted earlier is still on the file's unused pages.
    plan = secrets.hide(plan) | {"config": secrets.hide_in_config(config)}
    with db:
        db.execute("UPDATE plan SET json = ?", (json.dumps(plan),))
    notify(f"{folder.path} held a key or password, which has been removed. Copies still hold it.")


def _redact_in_place(path: Path, secrets: Secrets) -> None:
    text = path.read_bytes().decode(errors="surrogateescape")
    if (hidden := secrets.hide(text)) != text:
        path.write_bytes(hidden.encode(errors="surrogateescape"))
    if (name := secrets.hide(path.name)) != path.name:
        path.replace(path.with_name(name))


def _redact_derived(folder: Folder, name: str, secrets: Secrets) -> None:
    """Rewrite a file that Arena wrote, or remove it if there is a secret in its name."""
    path, is_in_name = folder.path / name, secrets.hide(name) != name
    text = path.read_bytes().decode(errors="replace") if path.is_file() else ""
    hidden = secrets.hide(text)
    if hidden == text and not is_in_name:
        return
    if path.is_file() and not folder.is_as_written(name):
        notify(f"Warning: {path} holds a key or password. It has been edited, so it is left alone.")
    elif is_in_name:
        path.unlink(missing_ok=True)
    else:
        with folder.replacing(name) as file:
            file.write(hidden)
    if is_in_name:
        with folder.connection:
            folder.connection.execute("DELETE FROM files WHERE name = ?", (name,))
