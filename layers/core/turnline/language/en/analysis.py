"""The analysis of an English message, composed from this package's parsers."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, tzinfo
from functools import cached_property
from typing import Literal

from turnline.conversation.time_constraint import TimeConstraint
from turnline.language.analysis import (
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
from turnline.language.en import (
    attendance,
    attendees,
    booking_references,
    choice,
    consent,
    entities,
    fragments,
    free_text,
    intents,
    options,
    parties,
    photos,
)
from turnline.language.en.clauses import is_narrative, join_clauses, split_clauses
from turnline.language.en.confirmation import parse_confirmation
from turnline.language.en.control_intents import parse_control_intent
from turnline.language.en.language_requests import parse_language_request
from turnline.language.en.names import find_name
from turnline.language.en.past_visits import remove_past_visit_phrases
from turnline.language.en.phrase_matching import contains_phrase
from turnline.language.en.reaction import extract_own_text, is_reaction
from turnline.language.en.time_parser import parse_time_constraint
from turnline.language.en.tokenizer import normalize_text
from turnline.language.en.unread_words import list_unread_words

_SEVERAL_PEOPLE = re.compile(r"\w\s+and\s+\w|[&+]", re.IGNORECASE)
_LONG_NUMBER = re.compile(r"\d(?:[ ().–-]{0,3}\d){4,}")
_MONTHS_THAT_ARE_NAMES = ("april", "may", "june", "august")


@dataclass(frozen=True)
class EnglishAnalysis:
    """Implements `MessageAnalysis`, whose members are documented there."""

    text: str
    context: LanguageContext
    sent_texts: tuple[str, ...] = ()
    _time_cache: dict[tuple[datetime | None, tzinfo], TimeConstraint] = field(default_factory=dict, compare=False)

    @property
    def search_text(self) -> str:
        return self.text

    @cached_property
    def normalized_text(self) -> str:
        return normalize_text(self.text)

    @cached_property
    def is_tapback(self) -> bool:
        return is_reaction(self.text, self.sent_texts)

    @cached_property
    def features(self) -> frozenset[Feature]:
        return intents.find_features(self.text)

    @cached_property
    def clauses(self) -> Sequence["EnglishAnalysis"]:
        texts = split_clauses(self.text)
        return [EnglishAnalysis(text, self.context) for text in texts] if len(texts) > 1 else [self]

    @cached_property
    def unread_words(self) -> Sequence[str]:
        names = (*self.context.representatives, self.context.agent_name, self.introduced_name or "")
        return list_unread_words(remove_past_visit_phrases(self.text), names)

    @cached_property
    def control(self) -> ControlIntent | None:
        return parse_control_intent(self.text.replace(self.context.agent_name, ""))

    @cached_property
    def completeness(self) -> Completeness:
        return fragments.PATTERNS.classify_text(self.text)

    @property
    def photo_answer(self) -> Literal["refusal", "sending"] | None:
        return photos.parse_photo_answer(self.text)

    @cached_property
    def consent_request(self) -> ConsentRequest | None:
        return consent.parse_consent_request(self._own_text)

    @cached_property
    def language_request(self) -> LanguageRequest | None:
        return parse_language_request(self.text)

    @property
    def says_more_than_opt_out(self) -> bool:
        return consent.has_other_content(self._own_text)

    @cached_property
    def introduced_name(self) -> str | None:
        return find_name(self.text)

    @property
    def has_ambiguous_name(self) -> bool:
        if not (name := entities.parse_name(self.text)):
            return False
        return (
            not self.parse_time().requests_time
            or normalize_text(name.value).partition(" ")[0] in _MONTHS_THAT_ARE_NAMES
        )

    @cached_property
    def attendee(self) -> EntityMatch | None:
        return attendees.parse_attendee(self.text)

    @cached_property
    def mentioned_attendee(self) -> str | None:
        return attendees.find_attendee(self.text, self.context)

    @property
    def names_several_people(self) -> bool:
        return bool(_SEVERAL_PEOPLE.search(self.text))

    @cached_property
    def rejected_words(self) -> Sequence[str]:
        return options.find_rejected_words(self.text)

    @property
    def provider_question_item(self) -> str | None:
        return intents.find_provider_question_item(self.text)

    @property
    def conjuncts(self) -> Sequence[str]:
        return options.find_conjuncts(self.text)

    @cached_property
    def attendee_list(self) -> Sequence[str]:
        return attendees.parse_attendee_list(self.text, self.context)

    @cached_property
    def party(self) -> Sequence[str]:
        return [member.attendee for member in parties.find_party(self.text, self.context)]

    def split_by_attendee(self) -> Sequence["EnglishAnalysis"]:
        return [EnglishAnalysis(member.text, self.context) for member in parties.find_party(self.text, self.context)]

    @cached_property
    def own_booking_time(self) -> TimeConstraint | None:
        return booking_references.parse_own_booking_time(self.text, self.context)

    def parse_time(self, anchor: datetime | None = None, zone: tzinfo | None = None) -> TimeConstraint:
        key = anchor, zone or self.context.zone
        if key not in self._time_cache:
            self._time_cache[key] = parse_time_constraint(self.text, self._get_context(key[1]), anchor)
        return self._time_cache[key]

    def remove_clauses(self, clauses: Sequence[MessageAnalysis]) -> "EnglishAnalysis":
        kept_texts = [each.text for each in self.clauses if each not in clauses]
        return EnglishAnalysis(join_clauses(kept_texts), self.context) if clauses else self

    def remove_narrative_times(self) -> "EnglishAnalysis":
        opening = self.clauses[0] if len(self.clauses) > 1 else None
        narratives = [each for each in self.clauses if is_narrative(each.text, is_opening=each is opening)]
        requests = [each for each in self.clauses if each.features & {Feature.QUESTION, Feature.REQUEST}]
        # In "I'm away Thursday. Is Monday the 12th free?", only the question's day is requested.
        if any(each.parse_time().date for each in requests) and self.parse_time().problem == "contradiction":
            narratives = [each for each in self.clauses if each not in requests]
        return self.remove_clauses([each for each in narratives if each.parse_time().found])

    def parse_correction(self, values: Mapping[str, str], *, is_only_value: bool = False) -> tuple[str, str] | None:
        return free_text.parse_correction(self.text, values, is_only_value=is_only_value)

    def remove_long_numbers(self) -> "EnglishAnalysis":
        return EnglishAnalysis(_LONG_NUMBER.sub(" ", self.text), self.context)

    def split_move_request(self) -> tuple["EnglishAnalysis", "EnglishAnalysis | None"]:
        old_text, new_text = booking_references.split_move_request(self.text, self.context)
        if new_text is None:
            return self, None
        return EnglishAnalysis(old_text, self.context), EnglishAnalysis(new_text, self.context)

    def parse_confirmation(self, proposal: Proposal | None = None) -> ConfirmationAnswer:
        proposal = proposal or Proposal()
        label = {"label": proposal.yes_label} if proposal.yes_label else {}
        return parse_confirmation(
            self.text, self.context, proposed=proposal.start, representative=proposal.representative, **label
        )

    def parse_attendance(self, proposal: Proposal, zone: tzinfo, attendee_names: Sequence[str]) -> ConfirmationAnswer:
        assert proposal.start and proposal.representative
        context = self._get_context(zone)
        return attendance.parse_attendance(self.text, context, proposal.start, proposal.representative, attendee_names)

    def mentions_attendance(self, attendee_names: Sequence[str]) -> bool:
        return attendance.is_about_attendance(self.text, attendee_names)

    def parse_entity(self, entity_type: str) -> EntityMatch | None:
        match entity_type:
            case "name":
                name = entities.parse_name(self.text)
                spans_clauses = name and len(name.value.split()) > 3 and len(self.clauses) > 1
                return replace(name, sure=False) if name and spans_clauses else name
            case "email":
                return entities.parse_email(self.text)
            case "phone":
                return entities.parse_phone(self.text, self.context.region)
            case "number":
                return entities.parse_number(self.text)
            case "birth_date":
                return entities.parse_birth_date(self.text, self.context)
            case "short_answer":
                return free_text.parse_short_answer(self.text)
            case "address":
                return free_text.parse_street_address(self.text)
        raise ValueError(f'Unknown entity_type "{entity_type}".')

    def match_pattern(self, pattern: str) -> EntityMatch | None:
        return entities.match_pattern(self.text, pattern)

    def match_choice(self, labels: Sequence[str], *, numbered: bool) -> int | None:
        return choice.parse_choice(self.text, labels, numbered=numbered)

    def match_option(self, values_by_name: Mapping[str, str], *, is_answer: bool = False) -> EntityMatch | None:
        return options.match_option(self.text, values_by_name, is_answer=is_answer)

    def match_option_list(self, values_by_name: Mapping[str, str]) -> list[str]:
        return options.match_option_list(self.text, values_by_name)

    def count_mentions(self, reference: BookingReference) -> int:
        phrases = booking_references.build_reference_phrases(
            reference.names, reference.attendee_name, is_own=reference.is_own
        )
        return sum(f" {phrase} " in self._name_text for phrase in phrases)

    def has_only_mentions(self, reference: BookingReference) -> bool:
        phrases = booking_references.build_reference_phrases(
            reference.names, reference.attendee_name, is_own=reference.is_own
        )
        return booking_references.has_only_phrases(self.normalized_text, phrases)

    def mentions_owner(self, name: str) -> bool:
        return (
            f" for {normalize_text(name)} " in f" for{self._name_text}"
            or f" {normalize_text(name)}s " in self._name_text
        )

    def contains_phrase(self, phrase: str) -> bool:
        return contains_phrase(self._own_text, phrase)

    @cached_property
    def _own_text(self) -> str:
        return extract_own_text(self.text, self.sent_texts)

    @cached_property
    def _name_text(self) -> str:
        return f" {booking_references.remove_false_names(self.normalized_text)} "

    def _get_context(self, zone: tzinfo) -> LanguageContext:
        return replace(self.context, now=self.context.now.astimezone(zone))
