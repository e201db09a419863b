"""The library's format. Migration N takes format N - 1 to N; a released one is never edited."""

import sqlite3

APPLICATION_ID = 0x53554348  # "SUCH"

# Paths and names are the file system's own bytes, since not every name is text.
_FIRST = (
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value) WITHOUT ROWID",
    # `generation` counts the writes. `epoch` changes when a vector is deleted or replaced.
    """INSERT INTO settings VALUES
        ('generation', 0), ('epoch', lower(hex(randomblob(8)))), ('normalisation', 'l2')""",
    """CREATE TABLE folders (
        id INTEGER PRIMARY KEY,
        path BLOB NOT NULL UNIQUE,
        exclude TEXT NOT NULL  -- A JSON list of patterns.
    )""",
    """CREATE TABLE directories (
        id INTEGER PRIMARY KEY,
        folder_id INTEGER NOT NULL REFERENCES folders ON DELETE CASCADE,
        path BLOB NOT NULL,  -- Relative to the folder.
        signature BLOB,  -- A hash of the listing that `files` agrees with, if it agrees with one.
        mount INTEGER NOT NULL DEFAULT 0,  -- It was on another drive than its parent.
        photos INTEGER NOT NULL DEFAULT 0,
        videos INTEGER NOT NULL DEFAULT 0,
        problem TEXT,
        UNIQUE (folder_id, path)
    )""",
    """CREATE TABLE contents (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        digest BLOB NOT NULL UNIQUE,  -- Its first byte is the version of the hash.
        width INTEGER NOT NULL,
        height INTEGER NOT NULL,
        taken INTEGER,  -- Seconds since 1970 on the camera's clock.
        copies INTEGER NOT NULL DEFAULT 0,
        last_seen INTEGER  -- When a file last stopped having this content.
    )""",
    "CREATE INDEX contents_unusual ON contents (copies) WHERE copies != 1",
    """CREATE TABLE vectors (
        id INTEGER PRIMARY KEY REFERENCES contents ON DELETE CASCADE,
        length REAL NOT NULL,
        direction BLOB NOT NULL  -- Little-endian float16, of unit length.
    )""",
    # Vectors of the encoder that the library is moving to, until all are there.
    """CREATE TABLE next_vectors (
        id INTEGER PRIMARY KEY REFERENCES contents ON DELETE CASCADE,
        kind TEXT NOT NULL,
        length REAL NOT NULL,
        direction BLOB NOT NULL
    )""",
    """CREATE TABLE files (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        directory_id INTEGER NOT NULL REFERENCES directories ON DELETE CASCADE,
        name BLOB NOT NULL,
        size INTEGER NOT NULL,
        mtime_ns INTEGER NOT NULL,
        content_id INTEGER REFERENCES contents,
        taken INTEGER,  -- The content's, or else the modification time on the local clock.
        problem TEXT,
        reader TEXT,  -- The version of the reader that met the problem; NULL if it may pass.
        UNIQUE (directory_id, name),
        CHECK ((content_id IS NULL) != (problem IS NULL))
    )""",
    "CREATE INDEX files_content ON files (content_id)",
    "CREATE INDEX files_taken ON files (taken)",
    """CREATE TRIGGER file_added AFTER INSERT ON files WHEN new.content_id NOT NULL BEGIN
        UPDATE contents SET copies = copies + 1 WHERE id = new.content_id;
        UPDATE directories SET photos = photos + 1 WHERE id = new.directory_id;
    END""",
    """CREATE TRIGGER file_removed AFTER DELETE ON files WHEN old.content_id NOT NULL BEGIN
        UPDATE contents SET copies = copies - 1, last_seen = strftime('%s')
            WHERE id = old.content_id;
        UPDATE directories SET photos = photos - 1 WHERE id = old.directory_id;
    END""",
    """CREATE TRIGGER file_changed AFTER UPDATE OF content_id, directory_id ON files BEGIN
        UPDATE contents SET copies = copies - 1, last_seen = strftime('%s')
            WHERE id = old.content_id;
        UPDATE contents SET copies = copies + 1 WHERE id = new.content_id;
        UPDATE directories SET photos = photos - (old.content_id NOT NULL)
            WHERE id = old.directory_id;
        UPDATE directories SET photos = photos + (new.content_id NOT NULL)
            WHERE id = new.directory_id;
    END""",
    """CREATE TABLE concepts (
        id INTEGER PRIMARY KEY,
        key TEXT NOT NULL UNIQUE,  -- The name in NFC.
        name TEXT NOT NULL,
        strictness REAL NOT NULL,
        zoom,  -- NULL, a number of regions, or 'all'.
        library_size INTEGER NOT NULL,  -- When the weights were fixed.
        detector BLOB NOT NULL,
        zoom_detector BLOB
    )""",
    """CREATE TABLE examples (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        concept_id INTEGER NOT NULL REFERENCES concepts ON DELETE CASCADE,
        path BLOB NOT NULL,
        digest BLOB NOT NULL,
        width INTEGER NOT NULL,
        height INTEGER NOT NULL,
        box TEXT,  -- JSON, like detail_box.
        negative INTEGER NOT NULL,
        suspect INTEGER NOT NULL,
        vector BLOB NOT NULL,  -- Little-endian float32, not normalised.
        detail_box TEXT,
        overview BLOB,  -- JPEG, like detail.
        detail BLOB
    )""",
    "CREATE INDEX examples_concept ON examples (concept_id)",
)

MIGRATIONS: list[tuple[str, ...]] = [_FIRST]


def format_of(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def migrate(connection: sqlite3.Connection) -> None:
    """Bring a database to the newest format. Call it inside a transaction."""
    done = format_of(connection)
    for number, statements in enumerate(MIGRATIONS[done:], done + 1):
        for statement in statements:
            connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {number}")
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
