"""The analysis of a translated message. Meaning comes from the English, and every stored value from the original."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from functools import cached_property
from itertools import dropwhile, pairwise
from typing import Literal

from turnline.conversation.time_constraint import TimeConstraint
from turnline.language.analysis import (
    SELF_ATTENDEE,
    UNNAMED_ATTENDEE,
    BookingReference,
    Completeness,
    ConfirmationAnswer,
    ConsentRequest,
    ControlIntent,
    EntityMatch,
    Feature,
    LanguageRequest,
    MessageAnalysis,
    Proposal,
)
from turnline.language.context import LanguageContext
from turnline.language.pack import get_language_pack
from turnline.language.selection import list_words, remove_proper_nouns
from turnline.language.translation.translator import Translation, Translator
from turnline.language.translation.unread_qualifiers import has_unread_qualifier

_TRANSLATABLE_KEYWORDS = (None, "unsubscribe", "subscribe", "help")
_QUOTATION_MARKS = frozenset("\"'“„«‘")


@dataclass(frozen=True)
class TranslatedAnalysis:
    """Implements `MessageAnalysis`, whose members are documented there."""

    text: str
    english: MessageAnalysis
    translation: Translation
    translator: Translator
    context: LanguageContext
    sent_texts: tuple[str, ...] = ()

    @property
    def search_text(self) -> str:
        return self.english.text

    @property
    def normalized_text(self) -> str:
        return self._original.normalized_text

    @property
    def is_tapback(self) -> bool:
        return self._original.is_tapback

    @property
    def features(self) -> frozenset[Feature]:
        return self.english.features

    @cached_property
    def clauses(self) -> Sequence["TranslatedAnalysis"]:
        if len(self.english.clauses) == 1:
            return [self]
        clauses, offset = [], 0
        for clause in self.english.clauses:
            # A clause that was completed from another, as the second of two prices is, has no original of its own.
            if (start := self.translation.text.find(clause.text, offset)) < 0:
                clauses.append(self._derive(clause, self.translation))
            else:
                offset = start + len(clause.text)
                clauses.append(self._derive(clause, self.translation.select_part(start, offset)))
        return clauses

    @property
    def unread_words(self) -> Sequence[str]:
        return self.english.unread_words

    @property
    def control(self) -> ControlIntent | None:
        return self.english.control

    @cached_property
    def completeness(self) -> Completeness:
        return self.translator.tables.fragment_patterns.classify_text(self.text)

    @property
    def photo_answer(self) -> Literal["refusal", "sending"] | None:
        return self.english.photo_answer

    @cached_property
    def consent_request(self) -> ConsentRequest | None:
        if request := self._original.consent_request:
            return replace(request, may_mean_booking=request.keyword in self.translator.tables.ambiguous_opt_outs)
        if self.is_tapback:
            return None
        # A word that only translates to a keyword, as "cancela" does, is not one.
        request = self.english.consent_request
        return request if request and request.keyword in _TRANSLATABLE_KEYWORDS else None

    @property
    def language_request(self) -> LanguageRequest | None:
        return self.english.language_request

    @property
    def says_more_than_opt_out(self) -> bool:
        analyses = [each for each in (self._original, self.english) if each.consent_request]
        return all(each.says_more_than_opt_out for each in analyses or [self._original])

    @cached_property
    def introduced_name(self) -> str | None:
        return self._keep_if_written(self.english.introduced_name)

    @property
    def has_ambiguous_name(self) -> bool:
        if not (name := self.parse_entity("name")):
            return False
        return not self.parse_time().requests_time or not self.translator.tables.name_words.isdisjoint(
            list_words(name.value)
        )

    @cached_property
    def attendee(self) -> EntityMatch | None:
        return self._keep_if_name(self._name_preserving_analysis.attendee)

    @cached_property
    def mentioned_attendee(self) -> str | None:
        return self._keep_if_written(self.english.mentioned_attendee)

    @property
    def names_several_people(self) -> bool:
        return self.english.names_several_people

    @property
    def rejected_words(self) -> Sequence[str]:
        return self.english.rejected_words

    @property
    def provider_question_item(self) -> str | None:
        return self.english.provider_question_item

    @property
    def conjuncts(self) -> Sequence[str]:
        return self.english.conjuncts

    @cached_property
    def attendee_list(self) -> Sequence[str]:
        return [
            self._keep_if_written(each) or UNNAMED_ATTENDEE for each in self._name_preserving_analysis.attendee_list
        ]

    @cached_property
    def party(self) -> Sequence[str]:
        return [self._keep_if_written(each) or UNNAMED_ATTENDEE for each in self.english.party]

    def split_by_attendee(self) -> Sequence["TranslatedAnalysis"]:
        return [self._derive(each, self.translation) for each in self.english.split_by_attendee()]

    @property
    def own_booking_time(self) -> TimeConstraint | None:
        return self.english.own_booking_time

    def parse_time(self, anchor: datetime | None = None, zone: tzinfo | None = None) -> TimeConstraint:
        constraint = (self._original if self.is_tapback else self.english).parse_time(anchor, zone)
        if constraint.requests_time and not constraint.sure and has_unread_qualifier(self.translation):
            return replace(constraint, has_unparsed_time=True)
        return constraint

    def remove_clauses(self, clauses: Sequence[MessageAnalysis]) -> "TranslatedAnalysis":
        if not clauses:
            return self
        kept_texts = dict.fromkeys(each.text for each in self.clauses if each not in clauses)
        text = " ".join(each if each.endswith(tuple(".!?;")) else f"{each}," for each in kept_texts).rstrip(",")
        english = self.english.remove_clauses([each.english for each in self.clauses if each in clauses])
        return self._derive(english, self.translator.translate(text, self.context))

    def remove_narrative_times(self) -> "TranslatedAnalysis":
        if (remainder := self.english.remove_narrative_times()) is self.english:
            return self
        return self.remove_clauses([each for each in self.clauses if each.english.text not in remainder.text])

    def parse_correction(self, values: Mapping[str, str], *, is_only_value: bool = False) -> tuple[str, str] | None:
        correction = self._name_preserving_analysis.parse_correction(values, is_only_value=is_only_value)
        return correction if correction and self._keep_if_written(correction[1], values[correction[0]]) else None

    def remove_long_numbers(self) -> "TranslatedAnalysis":
        return analyze_translated(self._original.remove_long_numbers().text, self.translator, self.context)

    def split_move_request(self) -> tuple["TranslatedAnalysis", "TranslatedAnalysis | None"]:
        old_part, new_part = self.english.split_move_request()
        if new_part is None:
            return self, None
        return self._derive(old_part, self.translation), self._derive(new_part, self.translation)

    def parse_confirmation(self, proposal: Proposal | None = None) -> ConfirmationAnswer:
        if proposal and proposal.yes_label:
            proposal = replace(proposal, yes_label=self._translate(proposal.yes_label))
        return self._limit_certainty(self.english.parse_confirmation(proposal))

    def parse_attendance(self, proposal: Proposal, zone: tzinfo, attendee_names: Sequence[str]) -> ConfirmationAnswer:
        return self._limit_certainty(self.english.parse_attendance(proposal, zone, attendee_names))

    def mentions_attendance(self, attendee_names: Sequence[str]) -> bool:
        return self.english.mentions_attendance(attendee_names)

    def parse_entity(self, entity_type: str) -> EntityMatch | None:
        match entity_type:
            case "name":
                return (
                    None if self.is_tapback else self._keep_if_name(self._name_preserving_analysis.parse_entity("name"))
                )
            case "address":
                address = self._name_preserving_analysis.parse_entity("address")
                if address and self._keep_if_written(address.value):
                    return address
                return self._original.parse_entity("address") or self._parse_street_first_address()
            case "short_answer":
                return self._original.parse_entity("short_answer")
        return None if self.is_tapback else self.english.parse_entity(entity_type)

    def match_pattern(self, pattern: str) -> EntityMatch | None:
        original, english = (each.match_pattern(pattern) for each in (self._original, self.english))
        return english if original and english and english.value == original.value else original

    def match_choice(self, labels: Sequence[str], *, numbered: bool) -> int | None:
        index = self._original.match_choice(labels, numbered=numbered) if "?" not in self.english.text else None
        if index is None and not self._has_guess:
            index = self.english.match_choice([self._translate(label) for label in labels], numbered=numbered)
        return index

    def match_option(self, values_by_name: Mapping[str, str], *, is_answer: bool = False) -> EntityMatch | None:
        translated = {self._translate(name): value for name, value in values_by_name.items()}
        index = self._original.match_choice(list(values_by_name), numbered=False)
        if index is not None:
            return EntityMatch(list(values_by_name.values())[index], sure=True)
        match = self.english.match_option(translated, is_answer=is_answer)
        return replace(match, sure=False) if match and self._has_guess else match

    def match_option_list(self, values_by_name: Mapping[str, str]) -> list[str]:
        return self.english.match_option_list({self._translate(name): value for name, value in values_by_name.items()})

    def count_mentions(self, reference: BookingReference) -> int:
        return self.english.count_mentions(self._translate_reference(reference))

    def has_only_mentions(self, reference: BookingReference) -> bool:
        return self.english.has_only_mentions(self._translate_reference(reference))

    def mentions_owner(self, name: str) -> bool:
        """A possessive has no one form in every language, so any mention counts."""
        return set(list_words(name)) <= set(list_words(self.text))

    def contains_phrase(self, phrase: str) -> bool:
        if self._original.contains_phrase(phrase):
            return True
        return not self.is_tapback and self.english.contains_phrase(self._translate(phrase))

    @cached_property
    def _original(self) -> MessageAnalysis:
        return get_language_pack().analyze_message(self.text, self.context, self.sent_texts)

    @cached_property
    def _name_preserving_analysis(self) -> MessageAnalysis:
        text = self.translator.translate(self.text, self.context, keeps_names=True).text
        return get_language_pack().analyze_message(text, self.context)

    @property
    def _has_guess(self) -> bool:
        return any(segment.is_guess for segment in self.translation.segments)

    def _derive(self, english: MessageAnalysis, translation: Translation) -> "TranslatedAnalysis":
        return TranslatedAnalysis(translation.source.strip(), english, translation, self.translator, self.context)

    def _translate(self, text: str) -> str:
        return self.translator.translate_if_recognized(text, self.context)

    def _translate_reference(self, reference: BookingReference) -> BookingReference:
        return replace(reference, names=tuple(map(self._translate, reference.names)))

    def _limit_certainty(self, answer: ConfirmationAnswer) -> ConfirmationAnswer:
        """A word that was found by its stem may be a future or a conditional: "I will confirm"."""
        if self.is_tapback:
            return ConfirmationAnswer("unclear")
        return replace(answer, sure=False) if self._has_guess else answer

    def _parse_street_first_address(self) -> EntityMatch | None:
        """Accept a number beside a word for a street, or after a word that can only be its name: "Hidalgo 12"."""
        words, tables = self.normalized_text.split(), self.translator.tables
        ordinary_words = (self.translator.known_words - tables.name_words) | get_language_pack().vocabulary
        has_street = not tables.street_words.isdisjoint(words) and any(map(str.isdigit, self.text))
        has_named_street = any(
            number.isdigit() and word.isalpha() and word not in ordinary_words for word, number in pairwise(words)
        )
        return EntityMatch(" ".join(self.text.split()), sure=False) if has_street or has_named_street else None

    def _keep_if_name(self, match: EntityMatch | None) -> EntityMatch | None:
        """Return `match` unless it was translated, has only ordinary words that a phrase translates, or has a verb."""
        if not match or not self._keep_if_written(match.value):
            return None
        ordinary_words = self.translator.known_words - self.translator.tables.name_words
        if ordinary_words.issuperset(list_words(match.value)):
            return None
        # In "escribe Ana Ruiz", the capitals show where the name begins.
        name = " ".join(dropwhile(str.islower, match.value.split())) or match.value
        uncapitalized_words = list_words(remove_proper_nouns(self.text))
        words = list_words(name) if set(list_words(name)) <= set(uncapitalized_words) else []
        has_verb = any(re.fullmatch(self.translator.tables.non_name_pattern, word) for word in words)
        return None if has_verb else replace(match, value=name)

    def _keep_if_written(self, value: str | None, earlier_text: str = "") -> str | None:
        """Return `value` unless it has a word that only the translation has."""
        if value is None or value == SELF_ATTENDEE:
            return value
        return value if set(list_words(value)) <= set(list_words(f"{self.text} {earlier_text}")) else None


def analyze_translated(
    text: str, translator: Translator, context: LanguageContext, sent_texts: Sequence[str] = ()
) -> TranslatedAnalysis:
    translation = translator.translate(text, context)
    # A quotation of one of our own messages must still be recognized after both have been translated.
    has_quotation = not _QUOTATION_MARKS.isdisjoint(text)
    english_sent_texts = [translator.translate(each, context).text for each in sent_texts if has_quotation]
    english = get_language_pack().analyze_message(translation.text, context, english_sent_texts)
    return TranslatedAnalysis(text, english, translation, translator, context, tuple(sent_texts))
