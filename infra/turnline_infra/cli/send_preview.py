"""The campaign preview that `turnline send` prints before sending."""

import json
from collections import Counter
from datetime import datetime, timedelta
from math import ceil
from textwrap import indent

import typer
from babel import Locale

from turnline.text_format import format_count
from turnline_infra.campaigns.dispatch import estimate_send_seconds
from turnline_infra.campaigns.send_plan import CampaignRequest, PlannedSend, SkippedRow
from turnline_infra.cli.lists import print_row_notes

_CHANNEL_LABELS = {"sms": "SMS", "rcs": "RCS", "whatsapp": "WhatsApp"}


def serialize_row(row: PlannedSend | SkippedRow) -> str:
    if isinstance(row, SkippedRow):
        return json.dumps({"row": row.contact.line, "refused": row.reason})
    language = {"language": row.language} if row.language else {}
    return json.dumps({"to": row.input.route.address, "text": row.text} | language)


def print_preview(order: CampaignRequest, rows: list[PlannedSend | SkippedRow], rate: float, now: datetime) -> None:
    sendable_rows = [row for row in rows if isinstance(row, PlannedSend)]
    typer.secho(f'Campaign "{order.campaign}": {len(sendable_rows):,} of {len(rows):,} rows to send', bold=True)
    if sendable_rows:
        _print_sample_messages(sendable_rows)
        _print_languages(sendable_rows)
        _print_timing(order, sendable_rows, rate, now)
    for repeat, heading in ((False, "Refused"), (True, "Skipped, so that nobody gets it twice")):
        if unsent := [row for row in rows if isinstance(row, SkippedRow) and row.is_duplicate == repeat]:
            typer.secho(f"\n{heading}: {len(unsent):,}", bold=True)
            print_row_notes((row.contact.line, row.reason) for row in unsent)
    typer.echo()


def _print_sample_messages(sendable_rows: list[PlannedSend]) -> None:
    """Print the first two messages, the first in each language, and the longest, which may hold a wrong value."""
    first_by_language = {row.language: row for row in reversed(sendable_rows)}
    longest = max(sendable_rows, key=lambda row: (row.segments, len(row.text)))
    for row in {row.contact.line: row for row in (*sendable_rows[:2], *first_by_language.values(), longest)}.values():
        segments = f", {format_count(row.segments, 'segment')}" if row.segments else ""
        typer.echo(f"\nRow {row.contact.line}, to {row.input.route.address}{segments}:\n{indent(row.text, '  ')}")


def _print_languages(sendable_rows: list[PlannedSend]) -> None:
    """Print the number of messages in each language, and the rows whose language cell is not used."""
    if counts := Counter(row.language for row in sendable_rows if row.language):
        names = Locale("en").languages
        typer.echo("\n" + " ".join(f"In {names.get(code, code)}: {count:,}." for code, count in counts.most_common()))
        print_row_notes((row.contact.line, note) for row in sendable_rows if (note := row.contact.language_note))


def _print_timing(order: CampaignRequest, sendable_rows: list[PlannedSend], rate: float, now: datetime) -> None:
    channel, segments = sendable_rows[0].input.route.channel, sum(row.segments for row in sendable_rows)
    size = format_count(segments, "segment")
    segment_note = f", or {size} if all fall back to SMS" if channel == "rcs" else f", in {size}"
    duration = timedelta(seconds=ceil(sum(estimate_send_seconds(row, rate) for row in sendable_rows)))
    typer.echo(
        f"\nBy {_CHANNEL_LABELS[channel]}{segment_note if segments else ''}. "
        f"At {rate:g} a second that takes {duration}."
    )
    if deferred_times := [
        send_time for row in sendable_rows if (send_time := order.get_earliest_send_time(row.input.route, now)) > now
    ]:
        earliest_time = min(deferred_times).astimezone(order.agent.get_time_zone())
        reason = "the chosen time or quiet hours" if order.at else "quiet hours"
        typer.echo(
            f"Held for {reason}: {len(deferred_times):,}. The first leaves {earliest_time:%a %d %b %Y at %H:%M %Z}."
        )
