"""Parses the reply to a yes-or-no question. A sure yes books or cancels, so only an unqualified yes is sure."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from functools import lru_cache

from turnline.conversation.confirmation import ConfirmationStrength
from turnline.conversation.time_constraint import TimeConstraint
from turnline.language.analysis import ConfirmationAnswer
from turnline.language.context import LanguageContext
from turnline.language.en.confirmation_grammar import CONFIRMATION_GRAMMAR, PhraseType
from turnline.language.en.lexicon import BOOKING
from turnline.language.en.reaction import is_reaction
from turnline.language.en.time_parser import parse_time_tokens
from turnline.language.en.time_phrases import match_value, tokenize_with_names
from turnline.language.en.time_terms import Cue, TimeContext
from turnline.language.en.tokenizer import tokenize_text
from turnline.language.grammar import Grammar, find_next_token

_ACTIONS = frozenset({PhraseType.BOOK, PhraseType.MOVE, PhraseType.CANCEL, PhraseType.KEEP})
_ACTIONS_BY_STEMS = {
    ("cancel",): PhraseType.CANCEL,
    ("move", "reschedul", "change"): PhraseType.MOVE,
    ("book", "schedul", "reserv"): PhraseType.BOOK,
    ("keep",): PhraseType.KEEP,
}
_BOOKING_MENTION = re.compile(rf"\b{BOOKING} ")
_TIME_MENTION = re.compile(r"\b(time|day|date|works?|suits) ")
_LONE_NUMBER = re.compile(r"\b(yes|ok|fine|sure|book|reserve|schedule|take|confirm|cancel|,) \d\d? $")
_AFFIRMATIVE_TYPES = frozenset({PhraseType.YES, PhraseType.APPROVAL})
_NEUTRAL_TYPES = frozenset({PhraseType.POLITE, PhraseType.WEAK_YES, PhraseType.PREPOSITION})


def parse_confirmation(
    text: str,
    context: LanguageContext,
    *,
    proposed: datetime | None = None,
    representative: str | None = None,
    label: str = "Yes, book it",
) -> ConfirmationAnswer:
    """Parse `text` as the reply to a confirmation. `label`, the yes chip's label, identifies the action."""
    if is_reaction(text):
        return ConfirmationAnswer("unclear")
    time_context = TimeContext(context, proposed.astimezone(context.now.tzinfo) if proposed else None)
    tokens = tokenize_with_names(text, context)
    action, label_grammar = _parse_label(label)
    phrase_types: list[PhraseType] = []
    constraint: TimeConstraint | None = None
    for phrase_type in _iter_phrase_types(tokens, time_context, action, label_grammar):
        phrase_types.append(phrase_type)
        if phrase_type is PhraseType.VALUE and not constraint:
            constraint = parse_time_tokens(tokens, time_context)
            if constraint.allowed and not (proposed and constraint.allows_slot(proposed, representative or "")):
                return ConfirmationAnswer("change", constraint.sure)  # Another time overrides any other phrase.
    has_bare_approval = PhraseType.APPROVAL in phrase_types and action not in (PhraseType.BOOK, *phrase_types)
    if has_bare_approval and _may_approve_existing_booking(tokens, phrase_types, action):
        phrase_types.append(PhraseType.UNKNOWN)
    firmness = ConfirmationStrength.PLAIN if PhraseType.YES in phrase_types else ConfirmationStrength.MILD
    if action in phrase_types:
        firmness = ConfirmationStrength.NAMED
    phrase_types = [PhraseType.YES if each is action else each for each in phrase_types]
    answer = _classify_with_time(phrase_types, constraint, action, proposed, representative)
    return replace(answer, firmness=firmness) if answer.answer == "yes" else answer


def _classify_with_time(
    phrase_types: list[PhraseType],
    constraint: TimeConstraint | None,
    action: PhraseType | None,
    proposed: datetime | None,
    representative: str | None,
) -> ConfirmationAnswer:
    if constraint is None or not constraint.found:
        # A preposition with no object indicates a truncated message.
        phrase_types = [PhraseType.UNKNOWN if each is PhraseType.PREPOSITION else each for each in phrase_types]
        return _classify_phrases(phrase_types)
    if not constraint.allowed and constraint.rejected:
        if action is PhraseType.CANCEL or (proposed and constraint.allows_slot(proposed, representative or "")):
            return ConfirmationAnswer("unclear")
        return ConfirmationAnswer("no", constraint.sure and _AFFIRMATIVE_TYPES.isdisjoint(phrase_types))
    if not constraint.allowed:
        return ConfirmationAnswer("change", constraint.sure)
    if _is_restatement(constraint):
        phrase_types = [each for each in phrase_types if each is not PhraseType.VALUE]
    return _classify_phrases(phrase_types)


@lru_cache(maxsize=64)
def _parse_label(label: str) -> tuple[PhraseType | None, Grammar[PhraseType]]:
    """Return the action that `label` names, and a grammar that accepts the label's words as a yes."""
    label_words = [word for word in tokenize_text(label).split() if word.isalnum() and word != "yes"]
    actions = (action for word in label_words for stem, action in _ACTIONS_BY_STEMS.items() if word.startswith(stem))
    action = None if "not" in label_words else next(actions, None)
    pattern = f"{' (, )?'.join(label_words)}|{label_words[0]} (it|that|them)" if label_words else "yes"
    return action, Grammar([(pattern, action or PhraseType.YES)])


def _iter_phrase_types(
    tokens: str, time_context: TimeContext, action: PhraseType | None, label_grammar: Grammar[PhraseType]
) -> Iterator[PhraseType]:
    """Yield the type of each phrase in `tokens`, with each negation resolved against `action`."""
    index = 0
    while index < len(tokens):
        phrase_type, index = _match_longest_phrase(tokens, index, time_context, label_grammar)
        if phrase_type is PhraseType.DO_NOT and index < len(tokens):
            negated_type, index = _match_longest_phrase(tokens, index, time_context, label_grammar)
            yield PhraseType.NO if negated_type in (action, PhraseType.YES) else PhraseType.HESITATION
        elif phrase_type is PhraseType.KEEP and action in (PhraseType.CANCEL, PhraseType.MOVE):
            yield PhraseType.NO
        elif phrase_type is PhraseType.OBJECTION:
            yield PhraseType.HESITATION if action is PhraseType.CANCEL else PhraseType.NO
        else:
            yield phrase_type
            if phrase_type is PhraseType.VALUE and _is_ambiguous_number(tokens, index):
                yield PhraseType.UNKNOWN


def _match_longest_phrase(
    tokens: str, index: int, time_context: TimeContext, label_grammar: Grammar[PhraseType]
) -> tuple[PhraseType, int]:
    """Return the type and end index of the longest phrase that starts at `index`."""
    phrase_type, end = PhraseType.UNKNOWN, index
    if value := match_value(tokens, index, time_context):
        terms, end = value
        phrase_type = PhraseType.UNKNOWN if Cue.UNKNOWN in terms else PhraseType.VALUE
    for match in (label_grammar.match_phrase(tokens, index), CONFIRMATION_GRAMMAR.match_phrase(tokens, index)):
        if match and match[2] > end:
            phrase_type, end = match[0], match[2]
    return phrase_type, end if end > index else find_next_token(tokens, index)


def _is_ambiguous_number(tokens: str, end: int) -> bool:
    """Return whether the value before `end` is a lone number, which may be a count or a list position: "book 2"."""
    return bool(_LONE_NUMBER.search(tokens, max(end - 16, 0), end))


def _may_approve_existing_booking(tokens: str, phrase_types: list[PhraseType], action: PhraseType | None) -> bool:
    """Return whether an approval may refer to the existing booking, as "Tuesday is fine" does before a cancellation."""
    if action is PhraseType.CANCEL and (PhraseType.VALUE in phrase_types or _TIME_MENTION.search(tokens)):
        return True
    return bool(_BOOKING_MENTION.search(tokens))


def _is_restatement(constraint: TimeConstraint) -> bool:
    """Return whether `constraint` names one day, time or representative, with no alternative."""
    if len(constraint.allowed) != 1 or constraint.rejected or constraint.has_unparsed_time:
        return False
    window = constraint.allowed[0]
    return (window.days is None or constraint.date is not None) and (window.hours is None or window.hours.is_exact)


def _classify_phrases(phrase_types: list[PhraseType]) -> ConfirmationAnswer:
    significant_types = [phrase_type for phrase_type in phrase_types if phrase_type not in _NEUTRAL_TYPES]
    distinct_types = set(significant_types)
    has_yes = PhraseType.YES in distinct_types
    if PhraseType.NO in distinct_types:
        return (
            ConfirmationAnswer("unclear")
            if has_yes
            else ConfirmationAnswer("no", distinct_types <= {PhraseType.NO, PhraseType.FAREWELL})
        )
    is_qualified = distinct_types & {*_ACTIONS, PhraseType.HESITATION, PhraseType.DO_NOT}
    if is_qualified or not significant_types or significant_types[0] not in _AFFIRMATIVE_TYPES:
        return ConfirmationAnswer("unclear")
    if has_yes:  # Without a yes, "OK bye" may end the conversation without answering.
        distinct_types.discard(PhraseType.FAREWELL)
    return ConfirmationAnswer("yes", distinct_types <= _AFFIRMATIVE_TYPES)
