import pytest

from markone.errors import InputError
from markone.lab.studies import journal as journals
from markone.lab.studies.journal import JOURNAL_NAME, Journal

RESULTS = {"a": {"value": 0.1 + 0.2}, "b": [1, 2], "c": "line\nbreak"}


def opened(folder, work="work", **options):
    return Journal(folder, work, ("one.csv", "two.png"), **options)


def filled(folder, work="work"):
    journal = opened(folder, work)
    for name, result in RESULTS.items():
        journal.add(name, result)
    return journal


def test_a_journal_cut_anywhere_keeps_its_whole_lines_and_takes_more(tmp_path):
    filled(tmp_path)
    whole = (tmp_path / JOURNAL_NAME).read_bytes()
    ends = [place for place, byte in enumerate(whole + b"\n") if byte == 10][1:]
    for length in range(len(whole) + 1):
        (tmp_path / JOURNAL_NAME).write_bytes(whole[:length])
        opened(tmp_path).add("d", 4)
        kept = dict(list(RESULTS.items())[: sum(end <= length for end in ends)])
        assert opened(tmp_path).entries == kept | {"d": 4}


def test_an_altered_line_is_passed_over(tmp_path):
    filled(tmp_path)
    path = tmp_path / JOURNAL_NAME
    path.write_bytes(path.read_bytes().replace(b"[1, 2]", b"[1, 3]") + b"\n\xff\x00 junk")
    assert list(opened(tmp_path).entries) == ["a", "c"]


def test_other_work_is_refused_and_never_mixed_in(tmp_path):
    other = filled(tmp_path, "other")
    with pytest.raises(InputError, match="unfinished results of other work"):
        opened(tmp_path)
    forced = opened(tmp_path, force=True)
    assert forced.entries == {}
    assert opened(tmp_path, "other").entries == RESULTS
    forced.add("a", 1)
    other.add("b", "from a run that still goes on")
    assert opened(tmp_path).entries == {"a": 1}


def test_a_kill_while_the_results_are_written_can_be_taken_up(tmp_path, monkeypatch):
    journal, write = filled(tmp_path), journals.write_atomically

    def dying(path, content):
        write(path, content)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(journals, "write_atomically", dying)
        with pytest.raises(KeyboardInterrupt):
            journal.finish({"one.csv": "1", "two.png": b"2"})
    opened(tmp_path).finish({"one.csv": "1", "two.png": b"2"})
    assert sorted(file.name for file in tmp_path.iterdir()) == ["one.csv", "two.png"]


def test_a_file_that_appears_meanwhile_is_not_replaced(tmp_path):
    journal = filled(tmp_path)
    (tmp_path / "two.png").write_text("mine")
    with pytest.raises(InputError, match="already exists"):
        journal.finish({"one.csv": "1", "two.png": b"2"})
    with pytest.raises(InputError, match="already exists"):
        opened(tmp_path)
    assert (tmp_path / "two.png").read_text() == "mine"
    assert opened(tmp_path, force=True).entries == RESULTS
