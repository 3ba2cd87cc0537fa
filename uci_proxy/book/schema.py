"""The tables of a book. docs/book-format.md explains them."""

APPLICATION_ID = int.from_bytes(b"UCIP")

_VERSION_1 = """
CREATE TABLE imported (
    position INTEGER NOT NULL,
    move TEXT NOT NULL,
    wins INTEGER NOT NULL,
    draws INTEGER NOT NULL,
    losses INTEGER NOT NULL,
    PRIMARY KEY (position, move)
) WITHOUT ROWID;

CREATE TABLE imported_games (
    id INTEGER PRIMARY KEY,
    half_points INTEGER NOT NULL,
    moves BLOB NOT NULL,
    fen TEXT
);

CREATE TABLE borrowed (
    position INTEGER NOT NULL,
    move TEXT NOT NULL,
    source INTEGER NOT NULL,
    weight REAL NOT NULL,
    wins INTEGER NOT NULL,
    draws INTEGER NOT NULL,
    losses INTEGER NOT NULL,
    PRIMARY KEY (position, move, source)
) WITHOUT ROWID;

CREATE TABLE marks (
    position INTEGER NOT NULL,
    move TEXT NOT NULL,
    mark INTEGER NOT NULL,
    note TEXT NOT NULL,
    fen TEXT NOT NULL,
    changed REAL NOT NULL,
    PRIMARY KEY (position, move)
) WITHOUT ROWID;

CREATE TABLE learned (
    position INTEGER NOT NULL,
    move TEXT NOT NULL,
    forfeit INTEGER NOT NULL,
    wins INTEGER NOT NULL,
    draws INTEGER NOT NULL,
    losses INTEGER NOT NULL,
    PRIMARY KEY (position, move, forfeit)
) WITHOUT ROWID;

CREATE TABLE games (
    id INTEGER PRIMARY KEY,
    uid TEXT NOT NULL UNIQUE,
    started REAL NOT NULL,
    stored REAL NOT NULL,
    color TEXT NOT NULL,
    fen TEXT,
    chess960 INTEGER NOT NULL,
    moves TEXT NOT NULL,
    notes TEXT NOT NULL,
    last_asked INTEGER NOT NULL,
    result TEXT NOT NULL,
    source TEXT NOT NULL,
    reason TEXT NOT NULL,
    forfeit INTEGER NOT NULL,
    engine TEXT NOT NULL,
    opponent TEXT NOT NULL,
    player TEXT NOT NULL,
    pgn_opponent TEXT NOT NULL,
    confirmed INTEGER NOT NULL,
    hint TEXT NOT NULL,
    pgn_id TEXT,
    UNIQUE (pgn_id, color)
);
CREATE INDEX games_by_hint ON games (hint);

CREATE TABLE pgn_files (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL UNIQUE,
    stamp TEXT NOT NULL,
    consumed INTEGER NOT NULL,
    checksum INTEGER NOT NULL
);

CREATE TABLE pgn_sightings (
    file INTEGER NOT NULL,
    fingerprint TEXT NOT NULL,
    times INTEGER NOT NULL,
    PRIMARY KEY (file, fingerprint)
) WITHOUT ROWID;

CREATE TABLE pgn_recent (
    id INTEGER PRIMARY KEY,
    pgn_id TEXT NOT NULL UNIQUE,
    hint0 TEXT NOT NULL,
    hint1 TEXT NOT NULL,
    hint2 TEXT NOT NULL,
    game TEXT NOT NULL
)
"""

MIGRATIONS = (_VERSION_1,)
"""Each takes a book to the next version. A released one is never edited."""

VERSION = len(MIGRATIONS)
