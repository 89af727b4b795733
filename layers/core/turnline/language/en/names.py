"""Distinguishes a person's name from other replies to a request for one."""

import re
import unicodedata
from collections.abc import Container
from itertools import pairwise

from turnline.language.en.name_vocabulary import NON_NAME_WORDS, ORDINARY_WORDS
from turnline.language.en.spelling import WEEKDAYS
from turnline.language.en.titles import TITLES
from turnline.language.en.tokenizer import tokenize_text
from turnline.text_folding import fold_text

PARTICLES = frozenset({"de", "del", "la", "da", "dos", "das", "di", "van", "von", "der", "den", "bin", "al", "el", "y"})
# Endings of English words that hardly any name has.
_COMMON_WORD_SUFFIX = re.compile(r"..(tions?|sions?|ments?|ness|ables?|ful|ous|ical|ology|etic|ally)$|.{4}(ted|ied)$")
# Laughter, a repeated key, a sequence of adjacent keys or letters, or "to be decided".
_NOISE = re.compile(
    r"^((ha|he){2,}h?|(ja|la){3,}|(blah?){2,})$|(?P<key>[a-hj-z])(?P=key){2}|asd|sdf|qwe?r|zxc|jkl|^abc|^xyz|^tb[acd]$"
)
# People who try out an agent give such names.
_PLACEHOLDER_NAME = re.compile(r"(test|demo|sample) (test\w*|user|person|customer|client|patient|name|account)")
_NO_VOWELS = re.compile(r"[b-df-hj-np-tv-xz]{4,}")
_INFLECTION = re.compile(r"(?P<stem>[a-z]{4,}?)(?P<suffix>s|e?d|ing)")
# "I'm sara" gives a name and "I'm itchy" does not. With no capital, only the suffix distinguishes them.
_ADJECTIVE = re.compile(r"[a-z]{3}(ed|ing|ic|ish|ive|side)$|(chy|gry)$")
_ALSO_SURNAMES = frozenset(
    {"price", "good", "fine", "free", "early", "call", "new", "back", "person", "book", "real", "yu", "her", "still"}
)
_ALSO_SHORTHAND = frozenset({"ty", "thu", "eve", "ya", "yo", "ah", "er", "mon", "tomo", "aye", "noo", "yu"})
_PUNCTUATION_REMOVAL = str.maketrans("", "", "'’-.")
_MAX_WORD_LENGTH = 40

_GREETING_PREFIX = (
    r"(?:(?:hi|hello|hey|yes|yeah|yep|sure|ok|okay|oh|so|um+|uh|sorry|of course"
    r"|good (?:morning|afternoon|evening))(?: there)?[ ,.!]+){0,3}"
)
_NAME_LABEL = r"(?:(?:my |the )?(?:full |first )?name(?: is|['’]?s|:)|my name(?! is)|me llamo|mi nombre es)"
_I_AM = r"(?:i['’]?m|i am|this is)"
_PREFIX = re.compile(
    rf"{_GREETING_PREFIX}(?:(?P<introduced>{_NAME_LABEL}|(?:you can |just )?call me|i go by"
    r"|(?:everyone|everybody|people|friends|they) calls? me)[ ,]+"
    rf"|(?P<described>{_I_AM}|it['’]?s|it is|soy(?: el| la)?)(?: just)? "
    r"|(?:(?:(?:you can )?(?:put|book) it )?under|(?:that|it) (?:would|will) be"
    r"|(?:you can |just )?put(?: down)?|just) )?",
    re.IGNORECASE,
)
_SUFFIX = re.compile(
    r"(?: here| speaking| is (?:my|the) (?:full |first )?name)?"
    r"(?:[ ,.!]+(?:thanks|thank you|thx|ty|please|pls|btw|lol))?[ ,.!🙂😊:)]{0,8}$",
    re.IGNORECASE,
)
# A note on the spelling, a nickname in parentheses, or quotation marks.
_ANNOTATION = re.compile(
    r",? (?:w/?|with|no|without)(?: (?:an?|the|one|two|2|double))? [a-z](?:['’]?s)?(?: (?:at|on) the end)?(?=[,.!]|$)"
    r"|,? spel(?:led|t) [a-z](?:[ -][a-z])+\b| \([^()]{1,40}\)|[\"“”]",
    re.IGNORECASE,
)
_LABELLED_PARTS = re.compile(r"first(?: name)?(?: is|:)? (\S+?),?(?: and)? last(?: name)?(?: is|:)? ", re.IGNORECASE)
_ADDRESSEE = re.compile(
    rf"(?:hi|hello|hey|thanks|thank you) \w{{1,40}}(?:[,.!]+ ?|$| (?={_I_AM} |it['’]?s |my name))", re.IGNORECASE
)
_NEXT_CLAUSE = re.compile(r"(?<!\b\w)(?<!\b[dm]r)(?<!\bms)(?<!\bmrs)\. |[,!;] | [-–—] | (?:and|but) ", re.IGNORECASE)
_NEXT_QUESTION_OR_VALUE = re.compile(
    rf" (?=(?:(?:do|does|can|could|is|are) (?:you|u|i|we|there|it)|how|what|i (?:need|want|would)|i['’]?d|is fine"
    rf"|(?:for |on |next |this )?(?:{'|'.join(WEEKDAYS)}|tues|weds?|thurs|fri|today|tomorrow|tmrw)|next week)\b"
    r"|[(+]?\d[\d ().-]{6}|\S+@)",
    re.IGNORECASE,
)
_MAX_REPLY_LENGTH = 160
_INTRODUCTION = re.compile(
    r"(?:\b(?P<named>my (?:full |first )?name(?: is|['’]?s)(?: actually| really)?)"
    rf"|(?:^|[,.!?] |\b(?:hi|hello|hey|and) ){_I_AM}) (?P<rest>[^,.!?;:\n]{{1,120}})",
    re.IGNORECASE,
)


def parse_name_reply(text: str, topics: Container[str]) -> tuple[str, bool] | None:
    """Return the name in `text`, a reply to "What's your name?", and whether it is certainly a name."""
    reply = _ANNOTATION.sub("", " ".join(text.replace("\n", ", ").split())[:_MAX_REPLY_LENGTH])
    if addressee := _ADDRESSEE.match(reply):
        reply = reply[addressee.end() :]
    reply = _LABELLED_PARTS.sub(r"name: \1 ", reply)
    prefix = _PREFIX.match(reply)
    assert prefix
    rest, is_introduced = reply[prefix.end() :], bool(prefix["introduced"])
    is_description = prefix["described"] and rest.islower() and _ADJECTIVE.search(re.split(r"\W", rest)[0])
    if match := _parse_whole_name(_SUFFIX.sub("", rest), is_introduced, topics):
        return match[0], match[1] and not is_description and len(text) <= _MAX_REPLY_LENGTH
    if introduced := find_name(text):
        return introduced, False
    leading_text = _get_leading_text(rest, has_cue=is_introduced or bool(prefix["described"]))
    match = None if is_description else _parse_whole_name(_SUFFIX.sub("", leading_text), is_introduced, topics)
    return (match[0], False) if match else None


def _get_leading_text(text: str, *, has_cue: bool) -> str:
    """Return the part of `text` that may be a name before something else: "Alex, and I'd like Tuesday"."""
    clause = _NEXT_CLAUSE.split(text, maxsplit=1)[0]
    leading_text = _NEXT_QUESTION_OR_VALUE.split(clause, maxsplit=1)[0]
    words = [word for word in leading_text.split() if word not in PARTICLES]
    if all(word[0].isupper() for word in words):
        return leading_text
    # Without capitals, "haircut tomorrow" and "queen size bed, how much?" must not give names.
    is_delimited = has_cue or text[len(leading_text) :].startswith((",", ".", "!", " -"))
    return leading_text if len(words) == 2 or (len(words) == 1 and is_delimited) else ""


def _parse_whole_name(text: str, introduced: bool, topics: Container[str]) -> tuple[str, bool] | None:
    parts = text.replace(", ", " ").split()
    if len(parts) > 2 and parts[0].lower().rstrip(".") in TITLES:
        del parts[0]
    if not 1 <= len(parts) <= 6 or not all(map(_is_spelled_as_name, parts)):
        return None
    lower = [part.lower() for part in parts]
    has_common_surname = len(parts) > 1 and lower[-1] in _ALSO_SURNAMES
    if len(parts) == 2 and _PLACEHOLDER_NAME.fullmatch(" ".join(lower)):
        return _format_name(parts), True
    if any(map(_is_common_word, parts[: -1 if has_common_surname else None])) or any(map(_NOISE.search, lower)):
        return None
    if _NO_VOWELS.fullmatch(lower[0]) or (not introduced and _is_ordinary_phrase(parts)):
        return None
    if not introduced and all(part in topics for part in lower):
        return _format_name(parts), False
    resembles_word = has_common_surname or any(
        part.islower() and len(part) > 6 and part.endswith("ing") for part in parts
    )
    is_irregular = "," in text or len(text) < 2 or sum(part not in PARTICLES for part in lower) > 4
    return _format_name(parts), not is_irregular and (introduced or not resembles_word)


def _is_ordinary_phrase(parts: list[str]) -> bool:
    """Return whether `parts` are all dictionary words, or have a verb before their last: "heater stopped working"."""
    words = [fold_text(part) for part in parts]
    suffixes = [_find_dictionary_suffix(word) for word in words]
    has_verb = any(
        part.islower() and suffix in ("d", "ed", "ing") for part, suffix in zip(parts[:-1], suffixes, strict=False)
    )
    return has_verb or None not in suffixes or " ".join(words) in ("do", "will do")


def _find_dictionary_suffix(word: str) -> str | None:
    """Return the suffix by which `word` inflects a dictionary word, "" if it is one, and otherwise None."""
    if word in ORDINARY_WORDS:
        return ""
    if not (match := _INFLECTION.fullmatch(word)):
        return None
    stem = match["stem"]
    stems = {stem, f"{stem}e", stem[:-1] if stem[-1] == stem[-2] else stem}
    return match["suffix"] if stems & ORDINARY_WORDS else None


def find_name(text: str) -> str | None:
    """Return the name in an explicit self-introduction anywhere in `text`."""
    for match in _INTRODUCTION.finditer(text):
        parts: list[str] = []
        tokens = match["rest"].split()
        for part, next_part in pairwise([*tokens, "and"][:6]):
            is_surname = bool(parts) and next_part == "and" and part.istitle() == parts[0].istitle()
            # After "I'm" only the capital distinguishes a name from "I'm diabetic".
            ignores_case = match["named"] and not (parts and parts[0].istitle())
            is_capitalized = part[0].isupper() and not part.isupper()
            if (
                not _is_spelled_as_name(part)
                or not is_name_word(part, is_surname=is_surname)
                or not (ignores_case or is_capitalized or (parts and part in PARTICLES))
            ):
                break
            parts.append(part)
        while parts and parts[-1] in PARTICLES:
            parts.pop()
        after = tokens[len(parts) :]
        # "I'm Type 2" continues with a token that cannot follow a name.
        if after and after[0][0].isalnum() and not _is_common_word(after[0]):
            continue
        # In "my name is hard to spell", a dictionary word begins a description.
        if after and parts and parts[0].islower() and _is_ordinary_phrase(parts) and after[0] not in ("and", "but"):
            continue
        if 1 <= len(parts) <= 4 and not parts[-1].endswith(("'s", "’s")):
            return _format_name(parts)
    return None


def is_name_word(word: str, *, is_surname: bool = False) -> bool:
    """Return whether `word` may be a part of a name. Some common words are accepted if `is_surname`."""
    return not _is_common_word(word) or (is_surname and word.lower() in _ALSO_SURNAMES)


def _is_spelled_as_name(part: str) -> bool:
    letters = part.translate(_PUNCTUATION_REMOVAL)
    inner_dot = re.search(r"\.\w\w", part)
    is_word = all(unicodedata.category(letter)[0] in "LM" for letter in letters)
    return 0 < len(letters) <= _MAX_WORD_LENGTH and part[0].isalpha() and is_word and not inner_dot


def _is_common_word(part: str) -> bool:
    if len(part.rstrip(".")) == 1 and part.isupper() and part != "I":
        return False
    tokens = tokenize_text(part).split()
    # Shorthand such as "Ty" or "Thu" is also a name, when it has a capital.
    if part.istitle() and part.lower() in _ALSO_SHORTHAND:
        return False
    return (
        "-" not in part
        and bool(tokens)
        and (tokens[0] in NON_NAME_WORDS or (not part.istitle() and bool(_COMMON_WORD_SUFFIX.search(tokens[0]))))
    )


def _format_name(parts: list[str]) -> str:
    parts = [unicodedata.normalize("NFC", part) for part in parts]
    name = " ".join(parts)
    if not (name.islower() or name.isupper()):
        return name
    return " ".join(part.lower() if i and part.lower() in PARTICLES else part.title() for i, part in enumerate(parts))
