"""The Spanish language pack."""

from collections.abc import Mapping
from functools import cached_property

from turnline.conversation.time_constraint import TimeConstraint
from turnline.language.anonymization_rules import AnonymizationRules
from turnline.language.context import LanguageContext
from turnline.language.es import (
    answer_rules,
    consent_rules,
    formatting,
    fragments,
    owner_terms,
    request_rules,
    time_rules,
    vocabulary,
    waitlist_rules,
)
from turnline.language.es.content_words import CONTENT_WORDS
from turnline.language.es.inflections import build_inflections
from turnline.language.es.no_answer import NO_ANSWER_PATTERN
from turnline.language.es.non_names import NON_NAME_PATTERN
from turnline.language.es.reply_rules import rewrite_reply
from turnline.language.pack import LanguagePack
from turnline.language.translation.pack import TranslatedPack
from turnline.language.translation.tables import TranslationTables

_TABLES = TranslationTables(
    rules=(
        *waitlist_rules.RULES,
        *consent_rules.RULES,
        *answer_rules.RULES,
        *time_rules.RULES,
        *request_rules.RULES,
    ),
    function_words=vocabulary.FUNCTION_WORDS,
    content_words=CONTENT_WORDS,
    spellings=vocabulary.SPELLINGS,
    build_inflections=build_inflections,
    accented_words=frozenset({"sí", "qué", "uñas"}),
    own_characters=frozenset("¿¡áéíóúñ"),
    shared_words=vocabulary.SHARED_WORDS,
    name_words=vocabulary.NAME_WORDS,
    non_name_pattern=NON_NAME_PATTERN,
    name_particles=frozenset({"de", "del", "el", "la", "las", "los", "y"}),
    name_introductions=frozenset({"llamo", "llama", "soy"}),
    genitive="de",
    question_opener="¿",
    stemmer_language="spanish",
    ambiguous_opt_outs=frozenset({"cancelar"}),
    fragment_patterns=fragments.PATTERNS,
    street_words=vocabulary.STREET_WORDS,
)


class SpanishPack(TranslatedPack):
    english_name = "Spanish"
    own_names: tuple[str, ...] = ("espanol", "castellano")
    second_person_pronouns: tuple[str, ...] = ("usted", "you")
    list_headers: tuple[str, ...] = owner_terms.LIST_HEADERS
    list_substitutions = owner_terms.LIST_SUBSTITUTIONS
    instruction_substitutions = owner_terms.INSTRUCTION_SUBSTITUTIONS
    no_answer_pattern = NO_ANSWER_PATTERN
    rewrite_reply = staticmethod(rewrite_reply)
    describe_language = staticmethod(formatting.describe_language)
    describe_booking = staticmethod(formatting.describe_booking)
    format_day = staticmethod(formatting.format_day)
    format_time = staticmethod(formatting.format_time)
    format_lower_bound = staticmethod(formatting.format_lower_bound)
    format_full_time = staticmethod(formatting.format_full_time)
    format_time_label = staticmethod(formatting.format_time_label)
    format_picker_label = staticmethod(formatting.format_picker_label)
    format_weekly_hours = staticmethod(formatting.format_weekly_hours)
    format_duration = staticmethod(formatting.format_duration)
    format_list = staticmethod(formatting.format_list)
    format_alternatives = staticmethod(formatting.format_alternatives)

    def describe_constraint(self, constraint: TimeConstraint, context: LanguageContext) -> str:
        from turnline.language.es.constraint_format import CONSTRAINT_FORMAT

        return CONSTRAINT_FORMAT.describe_constraint(constraint, context)

    @property
    def default_texts(self) -> Mapping[str, str]:
        from turnline.language.es.default_texts import DEFAULT_TEXTS

        return DEFAULT_TEXTS

    @cached_property
    def anonymization_rules(self) -> AnonymizationRules:
        from turnline.language.es.anonymization_rules import extend_anonymization_rules

        return extend_anonymization_rules(super().anonymization_rules, self.vocabulary)


PACK: LanguagePack = SpanishPack(_TABLES, __package__)
