"""Contents that an earlier release may have misread or misdated, until they are looked at."""

import sqlite3


def in_use(connection: sqlite3.Connection) -> list[int]:
    query = "SELECT id FROM doubted JOIN contents ON id = content_id WHERE copies > 0"
    return [id for (id,) in connection.execute(query)]


def settle(connection: sqlite3.Connection, content_id: int) -> None:
    connection.execute("DELETE FROM doubted WHERE content_id = ?", (content_id,))
