"""Pseudonymisation of personal data. Each value maps to one alias, wherever it appears.

No denylist could cover all personal data, so a word or number is kept only if it is known to be non-personal.
"""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Mapping
from datetime import date, timedelta
from functools import partial
from itertools import count, groupby
from secrets import choice
from string import ascii_lowercase, ascii_uppercase

from turnline.console.evaluation.name_positions import NameLocator, NamePositions
from turnline.console.evaluation.vocabulary import Vocabulary
from turnline.language.analysis import MessageAnalysis
from turnline.language.anonymization_rules import LETTERS, get_group_text
from turnline.language.context import LanguageContext
from turnline.language.pack import get_language_pack
from turnline.language.selection import analyze_text
from turnline.text_folding import fold_text

REDACTED = "[redacted]"
_UNSPACED = r"\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af"
_DETAIL_KINDS = (
    *("email", "link", "date", "birthday", "spelt", "street"),
    *("postcode", "number", "clock", "code", "word", "unspaced"),
)
"""In matching order. The language pack has the patterns missing from `_DETAIL_PATTERNS`."""
_DETAIL_PATTERNS = {
    "email": r"(?<![\w.%+'-])[\w.%+'-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}",
    "link": r"(?:https?://|www\.)[^\s\"<>]*[^\s\"<>.,;:!?)]",
    "postcode": r"\b(?-i:[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d)\b",
    "number": r"(?<![\d$])[+(]{0,2}\d(?:[ ().–-]{0,2}\d){4,}",
    "code": rf"(?<![^\W{_UNSPACED}])[^\W\d{_UNSPACED}]*\d[^\W{_UNSPACED}]*",
    "word": rf"[^\W\d_{_UNSPACED}]+",
    "unspaced": f"[{_UNSPACED}]+",
}
"""`word` excludes scripts that have no spaces, in which a name has no word boundary."""
_DAY_OR_HOUR = re.compile(r"[0-2]?\d|3[01]|(?:0?\d|1[0-8])(?:00|15|30|45)")
_TIME_RANGE = re.compile(r"\d\d?[.:]?(?:[0-5][05])? ?[-–] ?\d\d?[.:]?(?:[0-5][05])?")


class Pseudonymizer:
    """Replaces personal data in texts. Register every known value with the `add_*` methods first."""

    def __init__(self, context: LanguageContext, public_text: str, kept_words: Collection[str] = ()) -> None:
        """Text that occurs in `public_text` (the agent's own files) or in `kept_words` is not replaced."""
        public_text = " ".join([public_text, *kept_words])
        self._context = context
        self._public_text = fold_text(public_text)
        self._vocabulary = Vocabulary(public_text, context.locale)
        self._rules = get_language_pack(context.locale).anonymization_rules
        patterns = {**_DETAIL_PATTERNS, **self._rules.detail_patterns}
        self._detail_patterns = {kind: patterns[kind] for kind in _DETAIL_KINDS}
        self._alias_series: Mapping[str, Callable[[], Iterator[str]]] = {
            "first": partial(_generate_names, self._rules.first_name_aliases),
            "last": partial(_generate_names, self._rules.last_name_aliases),
            **_ALIAS_SERIES,
        }
        self.locator = NameLocator(public_text, context, kept_words)
        self.redacted_words: dict[str, str] = {}
        """The redacted words in order of appearance, keyed by their case-folded form."""
        self._name_roles: dict[str, str] = {}
        self._particles: set[str] = set()
        """Particles of known names, such as "de". They are kept, since the name parser capitalises them differently."""
        self._phrases: dict[str, str] = {}
        self._aliases: dict[tuple[str, str], str] = {}
        self._birth_dates: set[str] = set()

    def add_name(self, name: str | None) -> None:
        words = re.findall(LETTERS, unicodedata.normalize("NFC", name or ""))
        self.locator.add_name(" ".join(words))
        particles = self._rules.name_particles.intersection(map(str.lower, words[1:-1]))
        self._particles |= particles
        words = [word for word in words if word.casefold() not in self._rules.non_name_words | particles]
        for index, word in enumerate(words):
            if len(word) > 1:
                self._name_roles.setdefault(fold_text(word), "last" if index else "first")
            if not re.fullmatch(_DETAIL_PATTERNS["word"], word):
                self._phrases[word] = self._get_alias("last" if index else "first", word)

    def add_names_from_text(self, text: str) -> None:
        """Register the name that `text` introduces, and its capitalised words that are not in `public_text`."""
        self.add_name(self._analyze_text(text).introduced_name)
        word_pattern = _DETAIL_PATTERNS["word"]
        for match in re.finditer(rf"{word_pattern}(?: {word_pattern})*", unicodedata.normalize("NFC", text)):
            opens_sentence = match.string[max(match.start() - 5, 0) : match.start()].rstrip()[-1:] in ".!?¡¿"
            for index, (is_name, group) in enumerate(groupby(match[0].split(), self._may_be_name)):
                words = list(group)
                if is_name and (index or len(words) > 1 or not opens_sentence):
                    self.add_name(" ".join(words))

    def _may_be_name(self, word: str) -> bool:
        calendar_words = (*self._rules.months, *self._rules.weekdays)
        is_calendar_word = any(each.startswith(word.lower()) for each in calendar_words)
        is_public = is_calendar_word or fold_text(word) in self._vocabulary.agent_words
        return word.istitle() and not is_public and self._rules.can_be_introduced(word)

    def add_birth_date(self, value: str | None) -> None:
        self._birth_dates.add(value or "")

    def add_phrase(self, value: str, alias: str) -> None:
        if value.strip() and not self._is_public(value.strip()):
            self._phrases.setdefault(value.strip().casefold(), alias)

    def randomize_value(self, value: str) -> str:
        """Return `value` with its digits and letters replaced, in the same format. Randomness prevents reversal."""

        def generate_substitute(original: str, alphabet: str) -> str:
            substitute = "".join(choice(alphabet.replace(character, "")) for character in original)
            return self._aliases.setdefault(("random", original), substitute)

        def replace_letters(match: re.Match[str]) -> str:
            original = match[0]
            if fold_text(original) in self._vocabulary.agent_words and fold_text(original) not in self._name_roles:
                return original
            return generate_substitute(original, ascii_uppercase if original.isupper() else ascii_lowercase)

        digits = iter(generate_substitute(re.sub(r"\D", "", value), "6789"))  # These digits cannot form a day or time.
        return re.sub(LETTERS, replace_letters, re.sub(r"\d", lambda _: next(digits), value))

    def pseudonymize_text(self, text: str, positions: NamePositions | None = None) -> str:
        """Return `text` with aliases. `positions` index its NFC form, and default to those of a person's message."""
        text = unicodedata.normalize("NFC", text)
        replace_match = partial(self._replace_match, positions or self.locator.find_names_in_message(text))
        phrases = sorted(self._phrases, key=len, reverse=True)
        phrase_pattern = "|".join(rf"(?<![a-z0-9]){re.escape(phrase)}(?![a-z0-9])" for phrase in phrases)
        kinds = ({"phrase": phrase_pattern} if phrase_pattern else {}) | self._detail_patterns
        pattern = "|".join(f"(?P<{kind}>{each})" for kind, each in kinds.items())
        return re.sub(pattern, replace_match, text, flags=re.IGNORECASE)

    def _replace_match(self, positions: NamePositions, match: re.Match[str]) -> str:
        kind, text = match.lastgroup or "", match[0]
        if kind == "phrase":
            return self._phrases.get(text.casefold(), "something")
        if kind == "word":
            if match.start() in positions.redacted and len(text) > 1:
                return self._redact_word(text)
            return self._replace_word(text, is_name=match.start() in positions.aliased)
        if kind == "date":
            return self._replace_date(text)
        if kind == "clock" or self._is_public(text):
            return text
        if kind in ("birthday", "spelt", "unspaced"):
            return get_group_text(match, "said") + REDACTED
        if kind == "code":
            return self._replace_code(text)
        if kind != "number":
            return self._get_alias(kind, text.casefold())
        if phone := self._analyze_text(text).parse_entity("phone"):
            return self._get_alias("phone", phone.value)
        return text if _TIME_RANGE.fullmatch(text) else self.randomize_value(text)

    def _replace_word(self, word: str, *, is_name: bool) -> str:
        role = self._name_roles.get(folded := fold_text(word))
        if role and (is_name or not self._vocabulary.is_recognized(word)):
            alias = self._get_alias(role, folded)
            # The parsers use capitalisation, so the alias must preserve it.
            if word.islower():
                return alias.lower()
            return alias.upper() if word.isupper() else alias
        if len(word) == 1 or word in self._vocabulary or (is_name and folded in self._particles):
            return word
        if (normalized := self._rules.normalize_word(folded)) != folded and self._are_known_words(normalized):
            # A long near-match may be a name: the parsers read "Mondal" as a typo of "Monday".
            return word if len(word) < 5 else normalized
        return self._redact_word(word)

    def _replace_code(self, code: str) -> str:
        if self._is_time_token(fold_text(code)):
            return code
        return self.randomize_value(code) if code.isdecimal() else self._redact_word(code)

    def _redact_word(self, word: str) -> str:
        self.redacted_words.setdefault(word.casefold(), word)
        return REDACTED

    def _are_known_words(self, words: str) -> bool:
        normalized = re.findall(LETTERS, re.sub(LETTERS, lambda word: self._rules.normalize_word(word[0]), words))
        return all(word in self._vocabulary and word not in self._name_roles for word in normalized)

    def _is_time_token(self, code: str) -> bool:
        """Return whether `code` fits a date or time, like "5", "12th", "2p", "1430", "tue2pm" or next year."""
        code = self._rules.time_suffix.sub("", self._rules.normalize_word(code))
        years = [str(self._context.now.year + offset) for offset in (0, 1)]
        numbers = re.findall(r"\d+", code)
        return self._are_known_words(code) and all(each in years or _DAY_OR_HOUR.fullmatch(each) for each in numbers)

    def _is_public(self, text: str) -> bool:
        text = fold_text(text)
        return text in self._public_text and bool(re.search(rf"(?<![\w@.]){re.escape(text)}(?!\w)", self._public_text))

    def _replace_date(self, text: str) -> str:
        """Return an alias if the date `text` is a known birth date or over a year old.

        A later date is probably an appointment's and is kept. One whose day or year is unparseable is redacted.
        """
        analysis = self._analyze_text(text)
        birth_date = analysis.parse_entity("birth_date")
        one_year_ago = (self._context.now - timedelta(days=366)).date().isoformat()
        is_birthday = birth_date and (birth_date.value in self._birth_dates or birth_date.value < one_year_ago)
        if birth_date and is_birthday:
            return self._get_alias("date", birth_date.value)
        parsed_date = analysis.parse_time().date
        is_fully_parsed = parsed_date and f"{parsed_date:%y}" in text
        return text if birth_date or is_fully_parsed else REDACTED

    def _analyze_text(self, text: str) -> MessageAnalysis:
        return analyze_text(text, self._context)

    def _get_alias(self, kind: str, original: str) -> str:
        if (kind, original) not in self._aliases:
            used = {*self._aliases.values(), *self._birth_dates, original}
            used |= self._name_roles.keys() | self._vocabulary.agent_words
            unused = (each for each in self._alias_series[kind]() if each not in used and fold_text(each) not in used)
            self._aliases[kind, original] = next(unused)
        return self._aliases[kind, original]


def _generate_names(names: tuple[str, ...]) -> Iterator[str]:
    return (name + "s" * cycle for cycle in count() for name in names)


_ALIAS_SERIES: Mapping[str, Callable[[], Iterator[str]]] = {
    "email": lambda: (f"person{number}@example.com" for number in count(1)),
    "link": lambda: (f"https://example.com/{number}" for number in count(1)),
    "date": lambda: (str(date(1990, 1, 15) + timedelta(days=32 * number)) for number in count()),
    "street": lambda: (f"{number} Example Street" for number in count(1)),
    "postcode": lambda: (f"ZZ{number} 9ZZ" for number in count(1)),
    "phone": lambda: (f"+1202555{number:04}" for number in count(101)),
}
