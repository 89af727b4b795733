"""Finds the clock times in a reply that a model wrote, so that a Policy can check them against free times."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from turnline.conversation.time_constraint import DayRange, TimeConstraint, TimeRange
from turnline.language.context import LanguageContext
from turnline.language.en.ranges import merge_ranges
from turnline.language.en.time_parser import build_time_constraint
from turnline.language.en.time_phrases import iter_phrases, tokenize_with_names
from turnline.language.en.time_terms import Cue, DayPart, Phrase, Representative, Term, TimeContext, Zone

_CLOCK = re.compile(r"\d[:h]\d|\b([ap]m|oclock|noon|half past|quarter) ")
_HOUR_SUFFIX = re.compile(
    r"$|[,.!?;] |(or|and|on|with|in the|this|today|tonight|tomorrow|works?|is|if|would|[a-z]+day) "
)
_CURRENCY_SYMBOLS = ("$ ", "£ ", "€ ")
_RANGE_CUES = (Cue.TO, Cue.DASH, Cue.UNTIL, Cue.AND, Cue.OR)
_LIST_CUES = (Cue.OR, Cue.AND, Cue.COMMA)
_OPENING_HOURS = ("we open at ", "opens at ", "close at ", "closes at ", "closing at ")
_MAX_SLOT_MINUTES = 60
"""A range of up to this many minutes is one appointment, and so a mention of its start."""
_MAX_DAYS = 7


@dataclass(slots=True)
class _TermGroup:
    has_days: bool
    items: list[list[Term]]
    is_adjacent: bool
    """Only "at" or "on" separates it from the previous group."""
    continues_list: bool
    """Only those words and list conjunctions separate it from the previous group."""


def find_time_mentions(text: str, context: LanguageContext) -> list[TimeConstraint]:
    """Return each clock time in `text`, with its day if it has one. Ranges, prices and durations are excluded."""
    time_context = TimeContext(context)
    mentions: list[TimeConstraint] = []
    heading: list[list[Term]] = []
    for sentence in _split_sentences(tokenize_with_names(text, context), time_context):
        zones = [term for term in sentence if isinstance(term, Zone)][:1]
        groups = _group_terms(merge_ranges([term for term in sentence if not isinstance(term, Zone)]))
        mentions += (
            replace(build_time_constraint([*terms, *zones], time_context), sure=True)
            for terms in _combine_times_with_days(groups, heading)
        )
        # "On Tuesday I have:" gives the day for the times on the lines below it.
        if any(group.has_days for group in groups):
            heading = groups[-1].items if all(group.has_days for group in groups) else []
    return mentions


def _split_sentences(tokens: str, time_context: TimeContext) -> list[list[Term]]:
    sentences: list[list[Term]] = [[]]
    parsed_phrases = list(iter_phrases(tokens, time_context))
    for index, (terms, start, end) in enumerate(parsed_phrases):
        sentence = sentences[-1]
        if tokens[start:end] in (". ", "! ", "? "):
            sentences.append([])
        elif isinstance(terms[0], TimeRange) and not _is_clock_time(
            tokens, start, end, sentence, parsed_phrases[index + 1 : index + 3]
        ):
            sentence.append(Cue.UNKNOWN)
        else:
            sentence += (term for term in terms if term is not Cue.FILLER)
    return sentences


def _is_clock_time(tokens: str, start: int, end: int, before: list[Term], after: list[Phrase]) -> bool:
    if tokens.endswith((*_CURRENCY_SYMBOLS, *_OPENING_HOURS), 0, start):
        return False
    if _CLOCK.search(tokens, start, end):
        return True
    if len(after) == 2 and after[0][0][0] in _RANGE_CUES and _CLOCK.search(tokens, after[1][1], after[1][2]):
        return True
    is_listed = len(before) > 1 and before[-1] in (*_RANGE_CUES, Cue.COMMA) and isinstance(before[-2], TimeRange)
    return (is_listed or tokens.endswith((" at ", "day ", "how about "), 0, start)) and bool(
        _HOUR_SUFFIX.match(tokens, end)
    )


def _group_terms(terms: list[Term]) -> list[_TermGroup]:
    """Group consecutive days and consecutive times in `terms`, in order."""
    groups: list[_TermGroup] = []
    gap: list[Term] = []
    for term in terms:
        if isinstance(term, TimeRange) and 0 < term.last - term.first < _MAX_SLOT_MINUTES:
            term = TimeRange(term.first, term.first)
        last = groups[-1] if groups else None
        if isinstance(term, DayPart) and last and not last.has_days and not gap:
            last.items[-1].append(term)
        elif isinstance(term, DayRange) or (isinstance(term, TimeRange) and term.is_exact):
            has_days = isinstance(term, DayRange)
            is_listed = all(between in _LIST_CUES for between in gap)
            if not (last and last.has_days == has_days and is_listed):
                groups.append(_TermGroup(has_days, [[term]], is_adjacent=not gap, continues_list=is_listed))
            elif isinstance(term, DayRange) and _is_date_of(last.items[-1], term, gap):
                last.items[-1].append(term)
            else:
                last.items.append([term])
            gap = []
        elif not isinstance(term, DayPart | Representative):
            gap.append(term)
    return groups


def _is_date_of(item: list[Term], days: DayRange, gap: list[Term]) -> bool:
    """Return whether `days` is the date of the weekday in `item`, as in "Tuesday, Jan 12"."""
    first = item[0]
    is_single = len(item) == 1 and Cue.OR not in gap and Cue.AND not in gap
    return is_single and isinstance(first, DayRange) and bool(first.default_date) != bool(days.default_date)


def _combine_times_with_days(groups: list[_TermGroup], heading: list[list[Term]]) -> Iterator[list[Term]]:
    """Yield each time with each of its days: the preceding ones, unless others follow directly ("3 pm on Friday")."""
    earlier = heading
    attached_days = None
    for index, group in enumerate(groups):
        if group.has_days:
            earlier = [] if group is attached_days else group.items
            continue
        after, second_next = (*groups[index + 1 : index + 3], None, None)[:2]
        precedes_days = (
            after and after.has_days and after.is_adjacent and not (earlier and second_next and second_next.is_adjacent)
        )
        attached_days = (
            after if precedes_days or (after and after.has_days and not earlier and not second_next) else None
        )
        for time in group.items:
            keeps_earlier_days = earlier and group.continues_list and time is not group.items[-1]
            days = attached_days.items if attached_days and not keeps_earlier_days else earlier
            yield from ([*day, *time] for day in days[:_MAX_DAYS] or [[]])
