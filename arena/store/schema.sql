-- Format 4. Any change here is a new format, which needs a line in MIGRATIONS in database.py and a
-- stored run in tests/store/formats.

-- What the latest run asked for, as the JSON of arena.store.plan.Plan. One row.
CREATE TABLE plan (json TEXT NOT NULL);

-- Every game ever played in this folder. The key keeps a pairing's games together on disk, so a
-- large run is written and read in order.
CREATE TABLE games (
    matchup INTEGER NOT NULL,
    repeat INTEGER NOT NULL,
    opening INTEGER NOT NULL,
    game_id TEXT NOT NULL,
    result TEXT NOT NULL,
    termination TEXT NOT NULL,
    detail TEXT NOT NULL,
    start TEXT NOT NULL,
    moves TEXT NOT NULL,
    opening_plies INTEGER NOT NULL,
    plies INTEGER NOT NULL,
    first_seconds REAL NOT NULL,
    second_seconds REAL NOT NULL,
    first_nodes INTEGER,
    second_nodes INTEGER,
    first_turns INTEGER NOT NULL,
    second_turns INTEGER NOT NULL,
    -- A MessagePack array with five values for each move after the opening: the player (0 or 1),
    -- microseconds, nodes, depth and score. NULL for a game that was stored in format 1.
    figures BLOB,
    -- A MessagePack array with an array for each move that came with further numbers or with text:
    -- the ply (from 1), the player, a map of the numbers, and the text. The ply after the last is
    -- a move that was forfeited. NULL if the agents reported nothing of the kind.
    reports BLOB,
    PRIMARY KEY (matchup, repeat, opening)
) WITHOUT ROWID;

-- What a run worked out with the rules at hand, as JSON, so that a report needs no rules. These
-- are dropped whenever the plan or the games change, unless their name starts with "lasting:".
CREATE TABLE notes (name TEXT PRIMARY KEY, json TEXT NOT NULL);

-- The contents that Arena has given to the other files in the folder, so that it can tell them
-- from anyone else's. `current` is their edition, and is cleared when the plan or the games change.
CREATE TABLE files (
    name TEXT NOT NULL,
    sha256 TEXT NOT NULL,
    current INTEGER NOT NULL,
    PRIMARY KEY (name, sha256)
) WITHOUT ROWID;

-- What a user's agent or game was seen to use, beyond what its games' ids cover. `owner` is a digest
-- of its definition, `access` is an arena.core.dependency.Access, and `path` starts from its folder.
CREATE TABLE dependencies (
    owner INTEGER NOT NULL,
    access TEXT NOT NULL,
    path BLOB NOT NULL,
    fingerprint TEXT NOT NULL,
    PRIMARY KEY (owner, access, path)
) WITHOUT ROWID;

-- What is dropped when a dependency of the owner changes: a matchup's games, or a note by its name.
CREATE TABLE dependents (
    owner INTEGER NOT NULL,
    dependent NOT NULL,
    PRIMARY KEY (owner, dependent)
) WITHOUT ROWID;
