"""Parses the entities that a Flow collects: a name, an email address, a phone number, a number, a date of birth."""

import re
from collections.abc import Container
from datetime import date

from turnline.language.analysis import EntityMatch
from turnline.language.context import LanguageContext
from turnline.language.en.days import DAY_NUMBER, MONTH, parse_day_number, resolve_month_and_day
from turnline.language.en.emails import find_emails
from turnline.language.en.lexicon import GREETING, SMILE, THANKS
from turnline.language.en.names import parse_name_reply
from turnline.language.en.number_words import NUMBER_VALUES, TENS, UNITS
from turnline.language.en.reaction import is_reaction
from turnline.language.en.spelling import MONTHS
from turnline.language.en.tokenizer import tokenize_text
from turnline.language.grammar import Grammar, find_next_token
from turnline.text_folding import fold_text
from turnline.text_format import remove_invisible_characters

_FILLER = Grammar(
    [
        (
            "(my|the) (e (- )?mail|email|phone|cell|mobile|number|date of birth|birth ?date|birthday|dob)( address"
            "| number| phone)?( is)?"
            "|(you can )?(reach|call|text|email) me (at|on)|(i was )?born( on)?|dob|email|phone|it is|that is|i am"
            "|use|send it to"
            f"|{THANKS}|{GREETING}|{SMILE}|yes|ok|sure|please|oh|[,.!:;\\x3c\\x3e-]",
            True,
        )
    ]
)
_PHONE = re.compile(r"(?<![\w+])(?:\(?[+＋][ (]{0,2}|\()?\d(?:(?:[^\S\n]|[()./\u2010-\u2015-]){0,3}\d){6,16}(?!\w)")
_PHONE_PREFIX = re.compile(r"(?:[+＋] ?\d{1,3}[\W_]{1,3}|\d[^\w\n,;:]{1,3}|\d_)$")
_PHONE_EXTENSION = re.compile(r"[ ,;(]{0,3}(?:x|ext(?:ension)?|#)[ .:=]{0,2}\d", re.IGNORECASE)
_NUMBER = re.compile(r"(?<![\w.,])-?(?:\d{1,3}(?:,\d{3}){1,5}|\d{1,18})(?:\.\d{1,9})?(?![\w]|[.,]\d)")
_SPELLED_NUMBER = re.compile(
    rf"\b(?:({'|'.join(TENS)})(?:[ -]({'|'.join(UNITS[1:10])}))?|({'|'.join(UNITS)}))\b", re.ASCII
)
_NUMERAL = "|".join((*UNITS, *TENS, "hundred|thousand|grand|million|billion|dozen|half|quarters?|thirds?"))
_NUMBER_PREFIX = re.compile(rf"(?:\b(?:{_NUMERAL}|minus|negative|point)(?: and| an?| of)*[ -]|\d[^\w,\n]{{1,3}})$")
_NUMBER_SUFFIX = re.compile(rf"(?: and(?: a)?| point)?[ -](?:{_NUMERAL}|k)\b|(?:[^\w,\n]{{1,3}}| point | and )\d")
_FRACTION_OR_EXPONENT = re.compile("[²³¹¼-¾⁰-⁹⅐-⅞]")
_CODE_LEAD_IN = re.compile(
    r"^(?:it['’]?s|it is|(?:(?:my|the) )?(?:zip|post|order)(?: ?code| number)?(?: is|:)?) #?", re.I
)
_CODE_PREFIX = re.compile(r"\w[/\u2010-\u2015-]$|\d[.,]$|^\d+ $")
_CODE_SUFFIX = re.compile(r"[/\u2010-\u2015-]\w|[.,]\d| \d+[ .!]*$")
_CONTEXT_LENGTH = 40
_YEAR = r"<\d{4}|\d\d>"
_COMPACT_DATE = re.compile(r"(?<![\d/.+-])(\d\d)(\d\d)((?:19|20)?\d\d)(?![\d/-])")
"""A date with no separators: 03141985."""
_BIRTH_DATE = Grammar(
    [
        (r"<\d{4}>(-| / )<\d\d?>[/-]<\d\d?>", "ymd"),
        (rf"<\d\d?>[ /.-]<\d\d?>[ /.-]{_YEAR}", "numeric"),
        (f"<{MONTH}> (the )?<{DAY_NUMBER}> (, )?{_YEAR}", "mdy"),
        (f"(the )?<{DAY_NUMBER}> (of |- )?<{MONTH}> ([,-] )?{_YEAR}", "dmy"),
    ]
)
_MAX_AGE_YEARS = 120


def parse_name(text: str, topics: Container[str] = ()) -> EntityMatch | None:
    """Parse `text` as the reply to "What's your name?".

    `topics` are the lower-case words that the business itself uses. A reply made only of them is never sure, since
    nothing else distinguishes the name of a product from that of a person.
    """
    match = None if is_reaction(text) else parse_name_reply(text, topics)
    return EntityMatch(*match) if match else None


def parse_email(text: str) -> EntityMatch | None:
    """Return the first whole email address in `text`."""
    for address, span in find_emails(text):
        return EntityMatch(address, True) if span == (0, len(text)) else _build_entity_match(text, span, address)
    return None


def parse_phone(text: str, region: str) -> EntityMatch | None:
    """Return the phone number in `text` in E.164, which has no extensions. `region` is the default country ("US")."""
    import phonenumbers  # Its metadata is slow to load.

    text = remove_invisible_characters(text)
    for match in _PHONE.finditer(text):
        try:
            number = phonenumbers.parse(match[0], region.upper())
        except phonenumbers.NumberParseException:
            continue
        if phonenumbers.is_valid_number(number) and not _is_fragment(match, _PHONE_PREFIX, _PHONE_EXTENSION):
            e164 = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
            return _build_entity_match(text, match.span(), e164)
    return None


def parse_number(text: str) -> EntityMatch | None:
    """Parse a number in digits, or in words below 100. A part of a longer one ("1/2", "two hundred") gives None."""
    if _FRACTION_OR_EXPONENT.search(text):
        return None
    text = fold_text(text).replace("−", "-")
    if match := next((match for match in _NUMBER.finditer(text) if match[0].isascii()), None):
        value = match[0].replace(",", "")
    elif match := _SPELLED_NUMBER.search(text):
        value = str(sum(NUMBER_VALUES[word] for word in match.groups() if word))
    else:
        return None
    return (
        None if _is_fragment(match, _NUMBER_PREFIX, _NUMBER_SUFFIX) else _build_entity_match(text, match.span(), value)
    )


def match_pattern(text: str, pattern: str) -> EntityMatch | None:
    """Return the first match of the user-defined `pattern` in `text` that is not a part of a longer code."""
    body = pattern.removeprefix("^").removesuffix("$")
    if re.fullmatch(body, whole := text.strip(" \n.!#"), re.IGNORECASE):
        return EntityMatch(whole, sure=True)
    if re.fullmatch(body, code := _CODE_LEAD_IN.sub("", whole), re.IGNORECASE):
        return EntityMatch(code, sure=True)
    matches = re.finditer(rf"(?<!\w)(?:{body})(?!\w)", text, re.IGNORECASE)
    return next(
        (EntityMatch(m[0], sure=False) for m in matches if not _is_fragment(m, _CODE_PREFIX, _CODE_SUFFIX)), None
    )


def parse_birth_date(text: str, context: LanguageContext) -> EntityMatch | None:
    """Return the date in `text` in ISO format, unless it is in the future. A two-digit year is the latest possible."""
    if is_reaction(text):
        return None
    tokens, index = tokenize_text(_COMPACT_DATE.sub(r"\1/\2/\3", text)), 0
    while index < len(tokens):
        if match := _BIRTH_DATE.match_phrase(tokens, index):
            is_year_split = re.search(r" (19|20) $", tokens[: match[2]]) and re.match(r"\d\d ", tokens[match[2] :])
            birth_date = None if is_year_split else _build_birth_date(match[0], match[1], context)
            return (
                EntityMatch(birth_date.isoformat(), _has_only_filler(tokens[:index] + tokens[match[2] :]))
                if birth_date
                else None
            )
        index = find_next_token(tokens, index)
    return None


def _build_birth_date(order: str, parts: tuple[str, ...], context: LanguageContext) -> date | None:
    if order == "numeric":
        year, (month, day) = parts[2], resolve_month_and_day(int(parts[0]), int(parts[1]), context.month_first)
    else:
        year, month_text, day_text = (parts[order.index(letter)] for letter in "ymd")
        month = MONTHS.index(month_text) + 1 if month_text in MONTHS else int(month_text)
        day = parse_day_number(day_text)
    today, full_year = context.now.date(), int(year)
    if len(year) == 2:
        full_year += today.year // 100 * 100
        if (full_year, month, day) > (today.year, today.month, today.day):
            full_year -= 100
    try:
        birth_date = date(full_year, month, day)
    except ValueError:
        return None
    return birth_date if today.year - _MAX_AGE_YEARS <= birth_date.year and birth_date <= today else None


def _is_fragment(match: re.Match[str], prefix: re.Pattern[str], suffix: re.Pattern[str]) -> bool:
    """Return whether the value continues outside `match`: `prefix` precedes it or `suffix` follows it."""
    text, (start, end) = match.string, match.span()
    return bool(prefix.search(text, max(start - _CONTEXT_LENGTH, 0), start) or suffix.match(text, end))


def _build_entity_match(text: str, span: tuple[int, int], value: str) -> EntityMatch | None:
    return (
        None
        if is_reaction(text)
        else EntityMatch(value, _has_only_filler(tokenize_text(f"{text[: span[0]]} {text[span[1] :]}")))
    )


def _has_only_filler(tokens: str) -> bool:
    return all(_FILLER.scan_phrases(tokens, False))
