"""The English language pack."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from types import MappingProxyType

from turnline.conversation.time_constraint import TimeConstraint
from turnline.language.anonymization_rules import AnonymizationRules
from turnline.language.context import LanguageContext
from turnline.language.copilot_patterns import CopilotPatterns
from turnline.language.en.analysis import EnglishAnalysis
from turnline.language.en.claims import find_claims
from turnline.language.en.datetime_format import (
    format_day,
    format_full_time,
    format_lower_bound,
    format_picker_label,
    format_time,
    format_time_label,
)
from turnline.language.en.emails import is_only_fragment
from turnline.language.en.free_text import classify_text_step
from turnline.language.en.greeting_names import find_greeting_name, reorder_name
from turnline.language.en.offers import find_clock_times, find_offers
from turnline.language.en.reply_instructions import find_unintended_opt_outs
from turnline.language.en.schedule_format import format_duration, format_list, format_weekly_hours
from turnline.language.en.tokenizer import normalize_text
from turnline.language.en.vocabulary import VOCABULARY
from turnline.language.pack import LanguagePack, get_language_pack
from turnline.language.retrieval_rules import RetrievalRules

_LOCAL_NUMBER_LENGTH = 7


class EnglishPack:
    english_name = "English"
    own_names: tuple[str, ...] = ("english",)
    vocabulary = VOCABULARY
    default_texts: Mapping[str, str] = MappingProxyType({})
    second_person_pronouns: tuple[str, ...] = ("you",)
    list_headers: tuple[str, ...] = (
        *("phone", "phone number", "mobile", "mobile phone", "mobile number", "cell", "cell phone", "telephone"),
        *("phone 1 - value", "name", "full name", "first name", "last name", "consent", "opted out"),
    )
    classify_text_step = staticmethod(classify_text_step)
    find_claims = staticmethod(find_claims)
    find_offers = staticmethod(find_offers)
    find_clock_times = staticmethod(find_clock_times)
    find_unintended_opt_outs = staticmethod(find_unintended_opt_outs)
    normalize_text = staticmethod(normalize_text)
    find_greeting_name = staticmethod(find_greeting_name)
    reorder_name = staticmethod(reorder_name)
    format_day = staticmethod(format_day)
    format_time = staticmethod(format_time)
    format_lower_bound = staticmethod(format_lower_bound)
    format_full_time = staticmethod(format_full_time)
    format_time_label = staticmethod(format_time_label)
    format_picker_label = staticmethod(format_picker_label)
    format_weekly_hours = staticmethod(format_weekly_hours)
    format_duration = staticmethod(format_duration)
    format_list = staticmethod(format_list)

    # These three are imported on first use, to keep them out of the cold start of the functions that do not need them.
    @cached_property
    def retrieval_rules(self) -> RetrievalRules:
        from turnline.language.en.retrieval_rules import EnglishRetrievalRules

        return EnglishRetrievalRules()

    @cached_property
    def anonymization_rules(self) -> AnonymizationRules:
        from turnline.language.en.anonymization_rules import ANONYMIZATION_RULES

        return ANONYMIZATION_RULES

    @cached_property
    def copilot_patterns(self) -> CopilotPatterns:
        from turnline.language.en.copilot_patterns import COPILOT_PATTERNS

        return COPILOT_PATTERNS

    def translate_list_text(self, text: str) -> str:
        return text

    def score_text(self, text: str, *, is_expected: bool) -> float:
        return 0

    def describe_language(self, code: str) -> str:
        return get_language_pack(code).english_name

    def analyze_message(self, text: str, context: LanguageContext, sent_texts: Sequence[str] = ()) -> EnglishAnalysis:
        return EnglishAnalysis(text, context, tuple(sent_texts))

    def is_value_written(self, value: str, entity_type: str, texts: Sequence[str]) -> bool:
        if entity_type == "email" and is_only_fragment(value, texts):
            return False
        written = normalize_text(" ".join(texts)).replace(" ", "")
        parts = normalize_text(value[-_LOCAL_NUMBER_LENGTH:] if entity_type == "phone" else value).split()
        return bool(parts) and all(part in written for part in parts)

    def format_alternatives(self, items: Sequence[str]) -> str:
        return " or ".join(items)

    def admits_no_answer(self, reply: str) -> bool:
        from turnline.language.en.no_answer import NO_ANSWER_PATTERN

        return bool(NO_ANSWER_PATTERN.search(reply))

    def describe_constraint(self, constraint: TimeConstraint, context: LanguageContext) -> str:
        from turnline.language.en.constraint_format import CONSTRAINT_FORMAT

        return CONSTRAINT_FORMAT.describe_constraint(constraint, context)

    def describe_booking(self, time: str, representative: str, location: str | None, attendee: str | None) -> str:
        parts = (("", time), ("with ", representative), ("at ", location), ("for ", attendee))
        return " ".join(f"{preposition}{part}" for preposition, part in parts if part)


PACK: LanguagePack = EnglishPack()
