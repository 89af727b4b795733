"""What a human language must provide, and the registry of languages."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from datetime import date, datetime, timedelta
from functools import cache
from importlib import import_module
from typing import Protocol

from turnline.conversation.time_constraint import TimeConstraint
from turnline.language.analysis import MessageAnalysis, TextKind
from turnline.language.anonymization_rules import AnonymizationRules
from turnline.language.context import LanguageContext
from turnline.language.copilot_patterns import CopilotPatterns
from turnline.language.replies import Claim, TimeOffer
from turnline.language.retrieval_rules import RetrievalRules

LANGUAGES = {"en": "turnline.language.en.pack", "es": "turnline.language.es.pack"}
"""The module whose `PACK` serves each language code. It is imported on first use."""

DEFAULT_LANGUAGE = "en"


class LanguagePack(Hashable, Protocol):
    """Every rule of one human language. It does no I/O, and receives the time in a `LanguageContext`."""

    english_name: str
    own_names: tuple[str, ...]
    """Its names in the language itself, folded."""
    second_person_pronouns: tuple[str, ...]
    list_headers: tuple[str, ...]
    """The usual headers of a contact list, by which its header row is found."""

    @property
    def vocabulary(self) -> frozenset[str]:
        """Folded words that are evidence of this language, unless another pack has them too."""

    @property
    def default_texts(self) -> Mapping[str, str]:
        """The runtime's own lines where they differ from the defaults in `turnline.definition`.

        The keys are `wording.NAME`, `labels.NAME` for the web chat, `appointment`, `yes` and `no`.
        """

    @property
    def retrieval_rules(self) -> RetrievalRules: ...

    @property
    def anonymization_rules(self) -> AnonymizationRules: ...

    @property
    def copilot_patterns(self) -> CopilotPatterns: ...

    def score_text(self, text: str, *, is_expected: bool) -> float:
        """Return the evidence that `text` is for this pack, which `is_expected` adds to. The default pack gives 0."""

    def analyze_message(self, text: str, context: LanguageContext, sent_texts: Sequence[str] = ()) -> MessageAnalysis:
        """`sent_texts` are the latest messages sent to the person, which a tapback quotes."""

    def find_claims(self, reply: str, context: LanguageContext) -> list[Claim]:
        """Return what `reply` says has happened."""

    def find_offers(self, reply: str, context: LanguageContext, *, is_translated: bool = False) -> list[TimeOffer]:
        """Return each time or day that `reply` offers for an appointment. `is_translated` makes the check stricter."""

    def admits_no_answer(self, reply: str) -> bool:
        """Return whether a model's `reply` says that it lacks the answer to a question."""

    def find_clock_times(self, text: str) -> set[str]:
        """Return the times of day in `text`, as "H:MM" in 12-hour form."""

    def find_unintended_opt_outs(self, text: str, ambiguous_keywords: Collection[str] = ()) -> list[str]:
        """Return each opt-out keyword that an agent's `text` asks people to send for another purpose.

        `ambiguous_keywords` are keywords of another language that also have an ordinary sense.
        """

    def classify_text_step(self, name: str, question: str) -> TextKind | None:
        """Return what the free-text step that collects `name` by asking `question` is for."""

    def normalize_text(self, text: str) -> str:
        """Return the letters and digits of `text` in lower case, for comparing it with another."""

    def is_value_written(self, value: str, entity_type: str, texts: Sequence[str]) -> bool:
        """Return whether the name, email address or phone number `value` occurs whole in `texts`."""

    def find_greeting_name(self, name: str, first_name: str | None = None) -> str | None:
        """Return what to call someone named `name`, or None if that is not a name."""

    def translate_list_text(self, text: str) -> str:
        """Return a contact list's folded header or consent value with this language's terms in English."""

    def reorder_name(self, name: str) -> str:
        """Return a `name` that a list gives surname first, such as "Okafor, Ada", in its usual order."""

    def describe_language(self, code: str) -> str:
        """Return the name of the language `code` in this one."""

    def format_day(self, day: date, context: LanguageContext) -> str: ...

    def format_time(self, start: datetime, context: LanguageContext) -> str:
        """Return `start` in the shortest form that is unambiguous at `context.now`."""

    def format_lower_bound(self, start: datetime, context: LanguageContext, zone_suffix: str) -> str:
        """Return `start` in the word order that follows "from", with `zone_suffix` after its clock time."""

    def format_full_time(self, start: datetime, context: LanguageContext) -> str: ...

    def format_time_label(self, start: datetime, context: LanguageContext) -> str:
        """Return `start` in at most 20 characters, for a chip."""

    def format_picker_label(self, start: datetime) -> str:
        """Return `start` for a chip that replaces a time picker. The person may type it back at any later time."""

    def format_weekly_hours(self, week: Sequence[tuple[tuple[int, int], ...]]) -> str:
        """Return `week`, each weekday's ranges in minutes after midnight from Monday on, or "" if it has none."""

    def format_duration(self, duration: timedelta) -> str: ...

    def format_list(self, items: Sequence[str]) -> str: ...

    def format_alternatives(self, items: Sequence[str]) -> str: ...

    def describe_constraint(self, constraint: TimeConstraint, context: LanguageContext) -> str:
        """Return the days, hours and representatives of `constraint`, whose allowed windows all have `days`."""

    def describe_booking(self, time: str, representative: str, location: str | None, attendee: str | None) -> str: ...


@cache
def get_language_pack(locale: str = DEFAULT_LANGUAGE) -> LanguagePack:
    """Return the pack for a locale such as "en-US". A language with no pack uses `DEFAULT_LANGUAGE`."""
    module_name = LANGUAGES.get(locale.partition("-")[0], LANGUAGES[DEFAULT_LANGUAGE])
    pack: LanguagePack = import_module(module_name).PACK
    return pack


def build_name_fields(
    name: str | None, first_name: str | None = None, locale: str = DEFAULT_LANGUAGE
) -> dict[str, str]:
    """Return a template's {name} and {first_name}. `first_name` is the one that a list gave with `name`."""
    greeting_name = name and get_language_pack(locale).find_greeting_name(name, first_name)
    return {"name": name, "first_name": greeting_name} if name and greeting_name else {}
