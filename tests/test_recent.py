from suchlike.recent import Recent


def test_only_what_is_not_among_the_last_used_is_made():
    recent, made = Recent(3), []

    def doubled(keys):
        made.append(keys)
        return [2 * key for key in keys]

    assert recent.get_each([1, 2, 1, 3], doubled) == [2, 4, 2, 6]
    assert recent.get_each([1, 4], doubled) == [2, 8]
    assert recent.get_each([4, 3, 2, 1], doubled) == [8, 6, 4, 2]
    assert made == [[1, 2, 3], [4], [2]]
