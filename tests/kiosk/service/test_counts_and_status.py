import json
import logging
from datetime import date

import pytest

from markone.kiosk.service.counts import DailyCounts
from markone.kiosk.service.status import LOG_BYTES, StatusFile, logging_to


def counted(folder, *days):
    today = date.min
    counts = DailyCounts(folder, lambda: today)
    for day in days:
        today = date(2030, 1, day)
        counts.count("visits")
    return counts


def test_counts_add_up_over_runs_and_export_a_row_a_day(tmp_path):
    counted(tmp_path, 1, 1, 9).save()
    counts = counted(tmp_path, 9)
    counts.count("taught")
    counts.save()
    counts.save()
    assert [counts.totals(days)["visits"] for days in (1, 7, None)] == [2, 2, 4]
    assert DailyCounts(tmp_path).export(tmp_path / "out.csv") == 2
    assert (tmp_path / "out.csv").read_text().split() == ["date,visits,taught", "2030-01-01,2,0", "2030-01-09,2,1"]


def test_a_clock_that_jumps_back_loses_no_count(tmp_path):
    counted(tmp_path, 20, 3, 20).save()
    assert json.loads((tmp_path / "counts.json").read_text()) == {
        "2030-01-03": {"visits": 1},
        "2030-01-20": {"visits": 2},
    }


def test_counts_wait_in_memory_until_the_disk_takes_them(tmp_path):
    (tmp_path / "state").write_text("not a folder")
    counts = counted(tmp_path / "state", 1, 1)
    counts.save()
    (tmp_path / "state").unlink()
    counts.save()
    assert DailyCounts(tmp_path / "state").totals() == {"visits": 2}


def test_a_file_cut_short_anywhere_keeps_only_true_counts(tmp_path):
    counted(tmp_path, *[1] * 12, *[2] * 34, *[3] * 56).save()
    whole = (tmp_path / "counts.json").read_bytes()
    found = set()
    for length in range(len(whole)):
        (tmp_path / "counts.json").write_bytes(whole[:length])
        counts = DailyCounts(tmp_path)
        assert "damaged" in counts.problem
        found.add(counts.totals()["visits"])
    assert found == {0, 12, 46}


@pytest.mark.parametrize("content", [b"", b"\0" * 40, b"[]", b'{"2030-01-01": {"visits": -1}}', b"\xff{"])
def test_a_damaged_file_is_set_aside_and_counting_goes_on(tmp_path, content):
    (tmp_path / "counts.json").write_bytes(content)
    counted(tmp_path, 5).save()
    assert (tmp_path / "counts.damaged").read_bytes() == content
    assert DailyCounts(tmp_path).totals() == {"visits": 1}


def test_the_last_touch_outlasts_a_power_cut_unless_the_file_did_not(tmp_path):
    file = StatusFile(tmp_path)
    file.status.last_touch = "2030-01-01T12:00:00+00:00"
    file.save()
    assert StatusFile(tmp_path).status.last_touch == file.status.last_touch
    (tmp_path / "status.json").write_text('{"last_touch": "20')
    assert StatusFile(tmp_path).status.last_touch is None


def test_the_log_is_capped(tmp_path):
    with logging_to(tmp_path):
        for number in range(1000):
            logging.getLogger("markone.test").info("%d %s", number, "x" * 20_000)
    assert sum(file.stat().st_size for file in tmp_path.iterdir()) <= 2 * LOG_BYTES
    assert " 999 " in (tmp_path / "kiosk.log").read_text()
