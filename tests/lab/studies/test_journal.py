import pytest

from markone.errors import InputError
from markone.lab.findings import Measure
from markone.lab.studies import journal as journals
from markone.lab.studies.journal import JOURNAL_NAME, Journal

RESULTS = {
    "a": {"m": Measure(0.1 + 0.2, "")},
    "b": {"m": Measure(1, "", (0.5, 2), "share")},
    "c": {"m": Measure(0, "line\nbreak")},
}
MORE = {"n": Measure(4, "")}


def filled(folder, work="work"):
    journal = Journal(folder, work)
    for name, result in RESULTS.items():
        journal.add(name, result)
    return journal


def test_a_journal_cut_anywhere_keeps_its_whole_lines_and_takes_more(tmp_path):
    filled(tmp_path)
    whole = (tmp_path / JOURNAL_NAME).read_bytes()
    ends = [place for place, byte in enumerate(whole + b"\n") if byte == 10][1:]
    for length in range(len(whole) + 1):
        (tmp_path / JOURNAL_NAME).write_bytes(whole[:length])
        Journal(tmp_path, "work").add("d", MORE)
        kept = dict(list(RESULTS.items())[: sum(end <= length for end in ends)])
        assert Journal(tmp_path, "work").entries == kept | {"d": MORE}


def test_an_altered_line_is_skipped(tmp_path):
    filled(tmp_path)
    path = tmp_path / JOURNAL_NAME
    path.write_bytes(path.read_bytes().replace(b"[0.5, 2]", b"[0.5, 3]") + b"\n\xff\x00 junk")
    assert list(Journal(tmp_path, "work").entries) == ["a", "c"]


def test_other_work_is_refused_and_never_mixed_in(tmp_path):
    other = filled(tmp_path, "other")
    with pytest.raises(InputError, match="unfinished results of other work"):
        Journal(tmp_path, "work")
    forced = Journal(tmp_path, "work", force=True)
    assert forced.entries == {}
    assert Journal(tmp_path, "other").entries == RESULTS
    forced.add("a", MORE)
    other.add("b", MORE)
    other.remove()
    assert Journal(tmp_path, "work").entries == {"a": MORE}


def test_a_journal_that_other_work_begins_meanwhile_is_not_replaced(tmp_path):
    late = Journal(tmp_path, "work")
    filled(tmp_path, "other")
    with pytest.raises(InputError, match="other work"):
        late.add("a", MORE)
    assert Journal(tmp_path, "other").entries == RESULTS


def test_another_versions_journal_is_refused_by_name(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(journals, "__version__", "7.1")
        filled(tmp_path)
    with pytest.raises(InputError, match=r"finish them with 7\.1"):
        Journal(tmp_path, "work")
