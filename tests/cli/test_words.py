def test_find_and_teach_by_words(cli, words, photos, folder, tmp_path):
    red = set(map(str, photos["red"]))
    found = cli("find", "--text", "RED", "--in", folder, "--json", "--html", tmp_path / "red.html")
    assert {row["path"] for row in found.rows} == red
    assert "Read 48 photos for words." in found.err
    assert "“RED”" in (tmp_path / "red.html").read_text()
    assert "No match among 48 photos" in cli("find", "--text", "giraffe", terminal=True).err
    assert "the words “red”" in cli("teach", "warm", "--text", "red").err
    assert cli("concepts", "--json").rows[0]["text"] == "red"
    assert "“red”" in cli("concepts", "show", "warm", terminal=True).text
    assert set(cli("tag").paths) == set(cli("classify", folder).paths) == red
    assert "all are read" in cli("status").text


def test_mistakes_with_words_get_one_line(cli, words, folder):
    assert cli("find", "--text", " ", "--in", folder, status=1).err.count("\n") == 1
    assert "--text" in cli("find", "dog on a sofa", "--in", folder, status=1).err
    assert "quote them" in cli("find", "--text", "red", "kite", "--in", folder, status=2).err
    assert "once" in cli("find", "--text", "red", "--text", "blue", status=2).err
    cli("teach", "--from", folder, "--text", "red", status=2)
