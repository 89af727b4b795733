"""Detects words about time that the time grammar did not parse, so that no time is proposed without them."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

from turnline.conversation.time_constraint import DayRange, TimeRange
from turnline.language.en.days import COUNT, MONTH
from turnline.language.en.time_terms import Cue, Offset, Phrase, Representative, Term, Value
from turnline.language.grammar import Grammar, join_alternatives

_UNIT = "(minute|hour|day|night|week|weekend|fortnight|month|year)"
_TIME_WORD = join_alternatives(
    f"{_UNIT}s?|[a-z]{{1,9}}days?|midnight|dawn|dusk|sunrise|sunset|closing|from now|in 20\\d\\d",
    "next|last|following|previous|every other|usual|(the|that) one after|not (this|that) one",
    "christmas|xmas|easter|thanksgiving|halloween|valentines|passover|ramadan|eid|diwali|hanukkah|juneteenth|mlk|nye",
    "(in|over|during|this|until) (the )?(spring|summer|fall|autumn|winter)|(spring|winter) break|half term",
    "((?<!is )when|once|as soon as) (i|we|my|he|she|the|school|work)|the (first|second|third)(?= at )",
    # Abbreviations that are also words or names.
    r"(?<!with )(tom|mo|tu|th|fr|sa|su)(?= (at|after|before|morning|afternoon|evening|\d\S{0,4}) )",
    "lunes|martes|miercoles|jueves|viernes|sabado|domingo|manana|tarde|semana|proxim[oa]",
    "lundi|mardi|mercredi|jeudi|vendredi|samedi|dimanche|demain|semaine|amanha|segunda|terca|quarta|quinta|sexta",
    # Values that the grammar rejects, such as 25:00.
    rf"\d\d?[:/]\d\d?|\d{{1,4}} ([ap]m|hundred)|\d\d? {MONTH}",
    r"(the )?\d\d?(st|nd|rd|th)(?! (st|street|ave|avenue|floor|time|visit) )",
)
_VAGUE_HOUR = (
    "((a )?(little bit|little|bit|tad) |slightly )?(early|late|earlier|later|latest)|(tea|dinner|supper|nap|bed) ?time"
    "|this time(?= (tomorrow|next|on) )"
)
_ORDINARY_PHRASE = join_alternatives(
    # A duration or an age.
    f"(for|been|takes?|lasts?) (about |around |over |the (last|past) )?(({COUNT}|half an?|a few|several) )?{_UNIT}s?"
    "(?! (after|before|from|of) )",
    rf"\d{{1,3}} (- )?({_UNIT}|minutes)(?= (?!(after|before|from|at|on|later|earlier) )[a-z]{{3}})|{_UNIT}s? (- )?old",
    "(after|before) (- )?(care|and after|photos?|pictures?)|(late|last minute) (reply|response|notice|fee)",
    "day (spa|care|pass)|spa day|night (guard|cream)|(last|next) (name|time|visit|appointment|session|steps?)",
    "last (night|year|month)|for (my|his|her|a) birthday|everyday|next (to|door)|(do|would) not mind",
    "after all|whichever is [a-z]+",
)
_SIDE_CLAUSE = join_alternatives(
    "how (long|much|many|early|often)|why|(do|should|will|must) (i|we)|what (should|do) (i|we)|(does|will) it",
    "(i|we) (had|have had|have been)|it (has|is) been|(since|because) (i|we|it)",
)
_NEGATION = "(is|are|do|does|will|would) not|never|unable|unless"
_Kind = Literal["ordinary", "side clause", "time", "vague hour", "negation", "value", "other"]
_KINDS = Grammar[_Kind](
    [
        (_ORDINARY_PHRASE, "ordinary"),
        (_SIDE_CLAUSE, "side clause"),
        (_TIME_WORD, "time"),
        (_VAGUE_HOUR, "vague hour"),
        (_NEGATION, "negation"),
    ]
)
_BOUND_CUES = (Cue.AFTER, Cue.BEFORE, Cue.UNTIL, Cue.BETWEEN)
_CLAUSE_CUES = (Cue.COMMA, Cue.SENTENCE_END, Cue.REQUEST, Cue.ACCEPTABLE)
_HOUR = re.compile(r"(1[0-2]|[1-9]) ")


def has_unparsed_time(tokens: str, phrases: list[Phrase]) -> bool:
    """Return whether `phrases` leave out a word of `tokens` that may change the requested day or time.

    Such a word counts in a clause that has a day or time, at the start of any other clause, and anywhere if the
    message has no day. So "before my wedding" counts after "Tuesday,", but not in "I want it done before my wedding".
    """
    if not any(phrase.terms[0] in (Cue.UNKNOWN, Cue.UNANCHORED, *_BOUND_CUES) for phrase in phrases):
        return False
    has_day = any(isinstance(phrase.terms[0], DayRange) for phrase in phrases)
    has_exact_hour = any(isinstance(term, TimeRange) and term.is_exact for phrase in phrases for term in phrase.terms)
    unparsed_kinds = {"time"} if has_exact_hour else {"time", "vague hour"}
    for kinds in _classify_clauses(tokens, phrases):
        if "value" in kinds and "negation" in kinds:
            return True
        if unparsed_kinds.intersection(kinds) and ("value" in kinds or kinds[0] in unparsed_kinds or not has_day):
            return True
    return False


def _classify_clauses(tokens: str, phrases: list[Phrase]) -> Iterator[list[_Kind]]:
    """Yield, for each clause, the kind of each phrase that is a value or is unparsed."""
    kinds: list[_Kind] = []
    ordinary_end, is_side_clause = 0, False
    for phrase, next_term in zip(phrases, _list_next_terms(phrases), strict=True):
        term = phrase.terms[0]
        kind, _, end = _KINDS.match_phrase(tokens, phrase.start) or ("other", (), 0)
        if kind == "ordinary":
            ordinary_end = end
        is_side_clause |= kind == "side clause"
        if isinstance(term, Value) and not isinstance(term, Representative):
            kinds.append("value")
            is_side_clause = False
        elif term in _CLAUSE_CUES:
            yield kinds
            kinds = []
            # In "do I need to arrive early", the request belongs to the question.
            is_side_clause &= term is Cue.REQUEST and tokens.startswith(("i ", "we "), phrase.start)
        elif is_side_clause or phrase.start < ordinary_end:
            kinds.append("other")
        elif term in _BOUND_CUES and not isinstance(next_term, Value | Offset):
            kinds.append("time")
        elif term is Cue.UNANCHORED:
            kinds.append("vague hour" if kind == "vague hour" else "time")
        elif term is Cue.UNKNOWN:
            is_hour_before_day = isinstance(next_term, DayRange) and _HOUR.fullmatch(tokens, phrase.start, phrase.end)
            kinds.append("time" if is_hour_before_day else kind)
        elif kind == "time" and end > phrase.end:
            kinds.append(kind)  # It starts with a filler or a negation: "in the spring".
    yield kinds


def _list_next_terms(phrases: list[Phrase]) -> list[Term | None]:
    """Return, for each of `phrases`, the first later term that is not a filler."""
    next_terms: list[Term | None] = [None] * len(phrases)
    for later_index, index in pairwise(reversed(range(len(phrases)))):
        term = phrases[later_index].terms[0]
        next_terms[index] = next_terms[later_index] if term is Cue.FILLER else term
    return next_terms
