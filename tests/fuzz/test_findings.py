"""Regression tests for inputs that fuzzing found."""

import re

import pytest

from fuzz.targets import TARGETS
from support.documents import build_pdf, write_files
from support.mia import MONDAY
from support.radicale_server import build_object
from turnline.capabilities.scheduling.calendars.icalendar_events import list_occurrences
from turnline_infra.compiler.knowledge_files import read_knowledge

FINDINGS = {
    "taps": [
        b"\x02q:QUESTION:0001-01-01T00:00:00+23:59",
        b"\x02q:QUESTION:9999-12-31T23:59:59-23:59",
    ],
    "html": [b"<style>p {width: %bpx}</style><p>Open" % (b"9" * 5000)],
    "docx": [
        b'_rels/.rels\n<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
        b"<Relationship/></Relationships>"
    ],
    "caldav": [
        b"Location\nhttps://[",
        b'REPORT\n<?xml version="1.0" encoding="unknown"?><a/>',
        b'REPORT\n<?xml version="1.0" encoding="utf-32"?><a/>',
        b'PROPFIND\n<multistatus xmlns="DAV:"><response><href>http://[</href></response></multistatus>',
    ],
    "icalendar": [
        b"BEGIN:VEVENT\r\nEND:VEVENT\r\n",
        build_object("a", f"DTSTART;TZID={'9' * 400}:20270105T140000 DURATION:PT1H").encode(),
    ],
    "google": [
        b"200\n" + b"[" * 20_000,
        b"404\n" + b"[" * 20_000,
        b'200\n{"accessRole": "\\ud800"}',
        b'404\n{"error": {"errors": [{"reason": "\\ud800"}]}}',
    ],
    "integrations": [b'2 0\n{"status": "\\ud800"}', b'2 0\n{"\\ud800": 1}', b'5 0\n{"return_number": "\\ud800"}'],
}


@pytest.mark.parametrize("name", FINDINGS)
def test_an_input_that_found_a_fault_finds_none_now(name):
    with TARGETS[name]() as (_, run):
        for data in FINDINGS[name]:
            run(data)


@pytest.mark.parametrize("number", [b"NaN", b"1e999", b"-inf"])
@pytest.mark.parametrize("cell", [b"0.2", b"2125550100"])
def test_a_workbook_with_a_number_that_is_not_finite_does_not_crash_its_reader(cell, number):
    with TARGETS["xlsx"]() as (seeds, run):
        [sheet] = [seed for seed in seeds if b"<v>%b</v>" % cell in seed]
        run(sheet.replace(b"<v>%b</v>" % cell, b"<v>%b</v>" % number))


def test_a_pdf_with_an_infinite_font_size_is_rejected_with_its_page(tmp_path):
    pdf = build_pdf([(72, 700, "We open at nine.")], pageCompression=0)
    write_files(tmp_path, {"hours.pdf": pdf.replace(b"/F1 10 Tf", b"/F1 %b.0 Tf" % (b"9" * 60))})

    [diagnostic] = read_knowledge(tmp_path)[1]

    assert "page 1 has an invalid size" in diagnostic.cause


def test_a_diary_time_in_the_first_or_last_year_does_not_fail_a_turn():
    with TARGETS["diary"]() as (seeds, run):
        for seed in seeds:
            for time in (b"0001-01-01T00:00:00Z", b"9999-12-31T23:00:00-05:00"):
                run(re.sub(rb'2027-[^"]*', time, seed))


def _count_occurrences(start_year, rule, time_zone_rule="FREQ=YEARLY;BYMONTH=11;BYDAY=1SU"):
    """Return the number of occurrences in the 14 days from MONDAY. The object has a time zone as Outlook writes it."""
    time_zone = (
        f"BEGIN:VTIMEZONE TZID:Office BEGIN:STANDARD DTSTART:16010101T020000 TZOFFSETFROM:-0400 TZOFFSETTO:-0500 "
        f"RRULE:{time_zone_rule} END:STANDARD END:VTIMEZONE BEGIN:VEVENT"
    )
    text = build_object("a", f"DTSTART;TZID=Office:{start_year}0105T140000 DURATION:PT30M RRULE:FREQ={rule}")
    start = int(MONDAY.timestamp())
    text = text.replace("BEGIN:VEVENT", time_zone.replace(" ", "\r\n"))
    return len(list_occurrences(text, (start, start + 14 * 24 * 3600), MONDAY.tzinfo))


@pytest.mark.parametrize(
    "arguments",
    [
        ("2027", "DAILY;INTERVAL=0"),
        ("2027", "DAILY", "FREQ=YEARLY;INTERVAL=0"),
        ("0001", "DAILY"),
        ("1970", "HOURLY"),
        ("2026", "DAILY;BYMONTH=2;BYMONTHDAY=30"),
        ("2026", "WEEKLY;BYDAY=MO;BYSETPOS=2"),
        ("2027", "HOURLY;BYMINUTE=" + ",".join(map(str, range(60)))),
    ],
)
def test_a_recurrence_that_is_endless_or_slow_to_expand_is_rejected(arguments):
    with pytest.raises(ValueError, match=r"INTERVAL must be positive|no occurrence|too many occurrences"):
        _count_occurrences(*arguments)


@pytest.mark.parametrize(
    ("start_year", "rule", "expected_count"),
    [
        ("1604", "YEARLY", 1),
        ("2020", "MONTHLY;BYDAY=TU,WE;BYSETPOS=1;UNTIL=20280101T000000Z", 1),
        ("2027", "HOURLY;INTERVAL=12;COUNT=3", 3),
        ("2020", "YEARLY;BYMONTH=2;BYMONTHDAY=29", 0),
    ],
)
def test_an_unusual_recurrence_is_still_expanded(start_year, rule, expected_count):
    assert _count_occurrences(start_year, rule) == expected_count
