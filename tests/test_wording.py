import pytest

from markone import wording


@pytest.mark.parametrize(
    ("share", "text"),
    [(1, "100%"), (0, "0%"), (0.85, "85%"), (0.9731, "97.3%"), (0.9996, "99.96%"), (0.9999999, "99.99999%")],
)
def test_a_share_short_of_all_never_reads_as_all(share, text):
    assert wording.number(share, "share") == text


def test_counts_and_lists_read_as_english():
    assert [wording.counted(count, "pass", "passes") for count in (1, 1200)] == ["1 pass", "1,200 passes"]
    assert [wording.listed(list("abc"[:count])) for count in range(4)] == ["", "a", "a and b", "a, b and c"]
