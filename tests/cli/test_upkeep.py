import sqlite3
from contextlib import closing


def test_back_up_damage_check_repair_and_restore(cli, taught, tmp_path):
    assert cli("check", "--json").rows == [{"ok": True, "problems": []}]
    cli("backup", tmp_path / "backup")
    with closing(sqlite3.connect(tmp_path / "library/library.sqlite")) as connection, connection:
        connection.execute("UPDATE vectors SET data = zeroblob(length(data)) WHERE rowid = 1")
    failed = cli("find", "--concept", "red", "--all", status=1).err
    assert "suchlike check --repair" in failed and "suchlike restore" in failed
    ran = cli("check", "--json", status=1)
    assert ran.rows == [{"ok": False, "problems": ["The library has 1 damaged vector."]}]
    ran = cli("check", "--repair", "--json")
    assert ran.rows[0]["ok"] and "Encoded 1 photo again" in ran.err
    assert "Wrote 2 concepts" in cli("concepts", "export", "--all", tmp_path / "all").err
    cli("concepts", "export", "red", "--all", tmp_path / "all", status=2)
    cli("concepts", "forget", "red")
    assert "is kept in" in cli("restore", tmp_path / "backup").err
    assert cli("concepts").paths == ["blue", "red"]
