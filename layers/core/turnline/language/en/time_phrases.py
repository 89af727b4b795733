"""Splits a message into the terms of the time grammar."""

import re
from collections.abc import Iterator
from functools import lru_cache

from turnline.conversation.time_constraint import TimeRange
from turnline.language.context import LanguageContext
from turnline.language.en import days, hours, lexicon
from turnline.language.en.time_terms import Cue, Phrase, Representative, Term, TimeContext
from turnline.language.en.titles import TITLES
from turnline.language.en.tokenizer import normalize_text, tokenize_text
from turnline.language.en.unparsed_time import has_unparsed_time
from turnline.language.grammar import Grammar, find_next_token, get_previous_token

_VALUES = Grammar([*days.RULES, *hours.RULES])
_match_value_rule = lru_cache(maxsize=256)(_VALUES.match_phrase)
"""Cached because several parsers process one message, and this grammar dominates their running time."""
_CUES = Grammar(
    [(pattern, [Cue.UNKNOWN, cue]) for pattern, cue in lexicon.AMBIGUOUS_RULES]
    + [(pattern, [Cue.SENTENCE_END, cue]) for pattern, cue in lexicon.NEW_CLAUSE_RULES]
    + [(pattern, [cue]) for pattern, cue in lexicon.RULES]
)
# After these a name is who is writing, who is addressed or who the booking is for.
_NON_REPRESENTATIVE_PREFIX = re.compile(r"\b(hi|thanks|thank you|for|i am|this is|it is) $|(thanks ,|thank you ,|-) $")
_TIME_MARKER = re.compile(r"[:.]\d|[ap]m |oclock |noon|half|quarter")
_HOUR_PREFIX = re.compile("at|around|after|before|until|if|[a-z]+day|tomorrow|morning|afternoon|evening")
# In "any day but Monday after 3" the exception ends before the hours, which apply to the other days.
_EXCEPTED_DAYS = re.compile(
    r"\b((any|every) day|week ?days?|anything|(this|next) week) (, )?(but|except|other than|apart from|not)( not| for)?"
    r"( (,|or|and|on|this|next|the|tomorrow|[a-z]{2,6}days?|sat|sun|weekends?|\d\d?(st|nd|rd|th))){1,9} "
    r"(?=(after|before|at|from|between|around|in the|\d\d?(:\d\d)?) )"
)


@lru_cache(maxsize=64)
def _build_name_grammar(representatives: tuple[str, ...]) -> tuple[frozenset[str], Grammar[str]]:
    """Return the words in `representatives`, and a grammar of each full name and each word unique to one name."""
    parts = {name: [word for word in normalize_text(name).split() if word not in TITLES] for name in representatives}
    all_words = [word for name_words in parts.values() for word in set(name_words)]
    full = [
        (" ([-.] )?".join(name_words), name)
        for name, name_words in sorted(parts.items(), key=lambda p: -len(p[1]))
        if name_words
    ]
    short = [
        (word, name)
        for name, name_words in parts.items()
        for word in name_words
        if all_words.count(word) == 1 and word[1:] and not word[0].isdigit()  # Beside "Chair 11", "at 11" is a time.
    ]
    rules = [(f"(({'|'.join(TITLES)}) )?{pattern}s?", name) for pattern, name in full + short]
    return frozenset(all_words), Grammar(rules)


def tokenize_with_names(text: str, context: LanguageContext) -> str:
    return tokenize_text(text, _build_name_grammar(context.representatives)[0])


def match_value(tokens: str, index: int, time_context: TimeContext) -> tuple[list[Term], int] | None:
    """Return the terms and end index of the day, time, zone or representative that starts at `index`."""
    names = time_context.context.representatives
    name_match = _build_name_grammar(names)[1].match_phrase(tokens, index) if names else None
    value = _match_value_rule(tokens, index)
    # A representative may be called April.
    if name_match and not (value and value[2] > name_match[2]):
        uncertainty = [Cue.UNKNOWN] if _NON_REPRESENTATIVE_PREFIX.search(tokens, max(index - 12, 0), index) else []
        return [Representative(name_match[0]), *uncertainty], name_match[2]
    return (value[0](time_context, *value[1]), value[2]) if value else None


def iter_phrases(tokens: str, time_context: TimeContext) -> Iterator[Phrase]:
    """Yield each phrase of `tokens`. If a value and a cue match, the longer is used."""
    index = 0
    while index < len(tokens):
        value, cue = match_value(tokens, index, time_context), _CUES.match_phrase(tokens, index)
        phrase_terms: list[Term]
        if cue and not (value and value[1] >= cue[2]):
            phrase_terms, end = [*cue[0]], cue[2]
        else:
            phrase_terms, end = value or ([Cue.UNKNOWN], find_next_token(tokens, index))
        yield Phrase(phrase_terms, index, end)
        index = end


def parse_terms(tokens: str, time_context: TimeContext) -> list[Term]:
    tokens = _EXCEPTED_DAYS.sub(r"\g<0>. ", tokens)
    phrases = list(iter_phrases(tokens, time_context))
    resolved: list[Phrase] = []
    for phrase_index, (phrase_terms, start, end) in enumerate(phrases):
        if (
            isinstance(phrase_terms[0], TimeRange)
            and tokens[start].isdigit()
            and not _TIME_MARKER.search(tokens, start, end)
        ):
            # A number adjacent to an unknown word is more likely a count: "room 4", "2 kids".
            has_unknown_neighbor = any(
                neighbor.terms == [Cue.UNKNOWN] for neighbor in phrases[max(phrase_index - 1, 0) : phrase_index + 2]
            )
            if has_unknown_neighbor and not _HOUR_PREFIX.fullmatch(get_previous_token(tokens, start)):
                phrase_terms = [Cue.UNKNOWN]
        resolved.append(Phrase(phrase_terms, start, end))
    terms: list[Term] = [term for phrase in resolved for term in phrase.terms if term is not Cue.FILLER]
    return [*terms, Cue.UNPARSED_TIME] if has_unparsed_time(tokens, resolved) else terms
