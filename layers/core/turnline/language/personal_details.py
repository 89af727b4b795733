"""Recognizes questions about the person's own details, and passages that answer them."""

import re
from dataclasses import dataclass
from functools import partial

from turnline.language.detail_terms import DetailTerms
from turnline.language.terms import join_patterns, load_language_terms
from turnline.text_folding import fold_text

PRIVACY_QUERY = "How do you use my personal information? Privacy"
BUSINESS_QUERIES = {
    "address": "What is your address?",
    "phone": "What is your phone number?",
    "email": "What is your email address?",
}
"""By detail: the search that finds the business's own."""

_TERMS: tuple[DetailTerms, ...] = load_language_terms("detail_terms")
"""Every language's, because a question in one language may be answered by a passage in another."""
_join = partial(join_patterns, _TERMS)

_NOUNS_BY_DETAIL = {detail: "|".join(terms.nouns[detail] for terms in _TERMS) for detail in _TERMS[0].nouns}
_DETAIL = (
    rf"(?:{_join(lambda terms: terms.modifier)} ){{0,2}}"
    rf"(?:{'|'.join(f'(?P<{detail}>{nouns})' for detail, nouns in _NOUNS_BY_DETAIL.items())})\b"
)
_OWN_DETAIL = re.compile(rf"\b{_join(lambda terms: terms.possessive)} (?:\w+'s )?{_DETAIL}")
_NEED_PHRASE = _join(lambda terms: terms.need_phrase)
_PURPOSE_OBJECT = (
    rf"(?: {_join(lambda terms: terms.pronoun)}"
    rf"| {_join(lambda terms: terms.determiner)} (?:[\w']+ )?(?:{'|'.join(_NOUNS_BY_DETAIL.values())})"
    r"\b[^,.?!]{0,40}?)?"
)
_PURPOSE_FORMS = (
    f"{_join(lambda terms: terms.why)} {_NEED_PHRASE}{_PURPOSE_OBJECT}",
    *(
        form.format(need_phrase=_NEED_PHRASE, object=_PURPOSE_OBJECT)
        for terms in _TERMS
        for form in terms.other_purpose_questions
    ),
)
_PURPOSE_QUESTION = re.compile(
    rf"\b(?:{'|'.join(_PURPOSE_FORMS)})(?: {_join(lambda terms: terms.closing_word)})?\s*(?:[,.?!]|$)"
)
_BARE_PURPOSE_QUESTION = re.compile(rf"\W*{_join(lambda terms: terms.bare_purpose_question)}\W*")
_DATA_USE_PREFIX = re.compile(rf"\b{_join(lambda terms: terms.data_use_verb)} $")
_PRIVACY_STATEMENT = re.compile(_join(lambda terms: terms.privacy_statement))
_DATA_USE_STATEMENT = re.compile(rf"\b{_join(lambda terms: terms.data_use_statement)} ([^.?!]{{1,80}})")
_ANY_DETAIL = re.compile(rf"\b{_DETAIL}")


@dataclass(frozen=True)
class DetailQuestion:
    detail: str | None
    """A key of `_NOUNS_BY_DETAIL`, or None if the question has only a pronoun."""
    asks_purpose: bool
    """It asks why the detail is needed."""
    asks_about_data: bool
    """It asks why or how the business holds the detail. "Do you deliver to my address?" does not."""


def parse_detail_question(text: str) -> DetailQuestion | None:
    """Return None unless the question `text` mentions a detail of the person's, or asks why one is needed."""
    folded = _fold_text(text)
    if purpose := _PURPOSE_QUESTION.search(folded):
        named = _ANY_DETAIL.search(purpose[0])
        return DetailQuestion(named.lastgroup if named else None, asks_purpose=True, asks_about_data=True)
    if not (match := _OWN_DETAIL.search(folded)):
        return None
    asks_about_data = bool(_DATA_USE_PREFIX.search(folded, max(match.start() - 40, 0), match.start()))
    return DetailQuestion(match.lastgroup, asks_purpose=False, asks_about_data=asks_about_data)


def is_bare_purpose_question(text: str) -> bool:
    """Return whether `text` is only "why?" or the like, which is about a detail only if one was just requested."""
    return bool(_BARE_PURPOSE_QUESTION.fullmatch(_fold_text(text)))


def describes_data_use(text: str, detail: str | None) -> bool:
    """Return whether the passage `text` says how the business uses a customer's `detail`, or personal data at large."""
    folded = _fold_text(text)
    details = {match.lastgroup for each in _DATA_USE_STATEMENT.findall(folded) for match in _ANY_DETAIL.finditer(each)}
    return bool(details & {detail, "data"} or _PRIVACY_STATEMENT.search(folded))


def _fold_text(text: str) -> str:
    return " ".join(fold_text(text).replace("’", "'").split())
