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

_VERSION_2 = """
CREATE TABLE analysis (
    position INTEGER PRIMARY KEY,
    engine TEXT NOT NULL,
    effort INTEGER NOT NULL,
    depth INTEGER NOT NULL,
    scores TEXT NOT NULL,
    fen TEXT,
    chess960 INTEGER NOT NULL,
    moves TEXT NOT NULL
);

CREATE TABLE depths (
    position INTEGER PRIMARY KEY,
    engine TEXT NOT NULL,
    depth INTEGER NOT NULL,
    best INTEGER NOT NULL,
    lures TEXT NOT NULL,
    scores TEXT NOT NULL,
    sequels TEXT NOT NULL,
    fen TEXT,
    chess960 INTEGER NOT NULL,
    moves TEXT NOT NULL
);

CREATE TABLE profiles (
    opponent INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    depth REAL NOT NULL,
    games INTEGER NOT NULL,
    stored REAL NOT NULL
);

CREATE TABLE visits (
    position INTEGER NOT NULL,
    ours INTEGER NOT NULL,
    started REAL NOT NULL,
    game INTEGER NOT NULL,
    move TEXT NOT NULL,
    opponent INTEGER NOT NULL,
    half_points INTEGER,
    cp INTEGER,
    effort INTEGER,
    engine INTEGER NOT NULL,
    PRIMARY KEY (position, ours, started, game)
) WITHOUT ROWID;
CREATE INDEX visits_by_opponent
ON visits (position, ours, opponent, started, game, move, half_points, cp);

CREATE TABLE calibration (
    opponent INTEGER NOT NULL,
    engine INTEGER NOT NULL,
    cp INTEGER NOT NULL,
    games INTEGER NOT NULL,
    half_points INTEGER NOT NULL,
    PRIMARY KEY (opponent, engine, cp)
) WITHOUT ROWID;

CREATE TABLE links (
    position INTEGER NOT NULL,
    move TEXT NOT NULL,
    child INTEGER NOT NULL,
    PRIMARY KEY (position, move)
) WITHOUT ROWID;
CREATE INDEX links_by_child ON links (child);

CREATE TABLE outlooks (
    position INTEGER NOT NULL,
    ours INTEGER NOT NULL,
    opponent INTEGER NOT NULL,
    value REAL NOT NULL,
    support REAL NOT NULL,
    gain REAL NOT NULL,
    coverage REAL NOT NULL,
    engine INTEGER NOT NULL,
    slope REAL NOT NULL,
    PRIMARY KEY (position, ours, opponent)
) WITHOUT ROWID;

CREATE TABLE experience (
    position INTEGER NOT NULL,
    opponent INTEGER NOT NULL,
    move TEXT NOT NULL,
    score REAL NOT NULL,
    weight REAL NOT NULL,
    games REAL NOT NULL,
    draws REAL NOT NULL,
    visits REAL NOT NULL,
    evaluation REAL,
    backed_up REAL,
    origin INTEGER NOT NULL,
    engine INTEGER NOT NULL,
    effort INTEGER NOT NULL,
    PRIMARY KEY (position, opponent, move)
) WITHOUT ROWID
"""

MIGRATIONS = (_VERSION_1, _VERSION_2)
"""Each takes a book to the next version. A released one is never edited."""

VERSION = len(MIGRATIONS)
