"""The tables of a book. docs/book-format.md explains them."""

import re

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

_VERSION_3 = """
CREATE TABLE stamp (main TEXT NOT NULL, token TEXT NOT NULL, next TEXT NOT NULL);
CREATE TABLE joined_games (uid TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE score_sides (engine TEXT PRIMARY KEY, is_whites INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE pgn_sources (path TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE pgn_folders (path TEXT PRIMARY KEY, names BLOB NOT NULL);
INSERT INTO stamp VALUES ('', '', '');
ALTER TABLE learned RENAME COLUMN forfeit TO kind;
ALTER TABLE games ADD COLUMN standing TEXT;
ALTER TABLE games ADD COLUMN weakened INTEGER NOT NULL DEFAULT 0;
ALTER TABLE imported_games ADD COLUMN identity INTEGER;
ALTER TABLE pgn_recent ADD COLUMN targets TEXT NOT NULL DEFAULT '';
CREATE UNIQUE INDEX imported_games_by_identity ON imported_games (identity)
"""

GAMES_BEFORE_3 = {
    "result": "iif(source = 'inferred', '*', result)",
    "standing": "iif(source IN ('inferred', 'rules'), result, NULL)",
    "weakened": "engine = 'built-in stand-in'",
    "opponent": "iif(opponent = '<empty>', '', opponent)",
}
"""These columns of today, from a row of format 1 or 2."""

_GAME_COLUMNS = re.findall(
    r"^    ([a-z_0-9]+) ", _VERSION_1.split("TABLE games")[1].split(";")[0], re.M
)
_GAMES_VIEW = ", ".join(
    f"{value} AS {name}" for name, value in ({c: c for c in _GAME_COLUMNS} | GAMES_BEFORE_3).items()
)
_VIEWS_BEFORE_3 = (
    f"CREATE TEMP VIEW games AS SELECT {_GAMES_VIEW} FROM main.games",
    "CREATE TEMP VIEW imported_games AS SELECT *, NULL AS identity FROM main.imported_games",
    "CREATE TEMP VIEW pgn_recent AS SELECT *, '' AS targets FROM main.pgn_recent",
    "CREATE TEMP VIEW learned AS"
    " SELECT position, move, forfeit AS kind, wins, draws, losses FROM main.learned",
)

MIGRATIONS = (_VERSION_1, _VERSION_2, _VERSION_3)
"""Each takes a book to the next version. A released one is never edited."""

VERSION = len(MIGRATIONS)
TABLES = re.findall(r"CREATE TABLE (\w+)", "".join(MIGRATIONS))


def migration(version: int) -> list[str]:
    return [statement for script in MIGRATIONS[version:] for statement in script.split(";")]


def reading_as_current(version: int) -> list[str]:
    """What lets an older book be read as it is. Its missing tables are empty."""
    tables = [own for own in migration(version) if re.search("CREATE (TABLE|INDEX)", own)]
    views = _VIEWS_BEFORE_3 if version < 3 else ()
    return [*(own.replace("CREATE TABLE", "CREATE TEMP TABLE") for own in tables), *views]
