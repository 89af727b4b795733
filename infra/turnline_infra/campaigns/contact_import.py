"""Import of people, facts, consent and opt-outs from a list. No message is sent."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal

from turnline.clock import Clock
from turnline.conversation.person import Consent, ConsentChange, Person
from turnline.errors import Transient, WriteConflictError
from turnline.ids import compute_digest, generate_id
from turnline.language.pack import build_name_fields
from turnline.store.table import Store
from turnline_infra.campaigns.consent_columns import ListConsent
from turnline_infra.campaigns.contact_lists import Contact
from turnline_infra.campaigns.fact_columns import FactParser
from turnline_infra.campaigns.person_storage import (
    AddressState,
    mark_imported,
    read_address_states,
    was_imported,
    write_people,
)

_BATCH_SIZE = 25
"""People per transaction. Each uses up to 3 of DynamoDB's 100 writes."""
_MAX_ATTEMPTS = 6
_UNSTORED_OPT_OUT_NOTE = "This is an opt-out, and it is not stored. Correct the number and import the list again."
_CONSENT_SOURCE = "Imported from a list"


@dataclass(frozen=True, slots=True)
class ContactChange:
    contact: Contact
    result: Literal["new", "changed", "unchanged", "repeated", "refused"]
    notes: tuple[str, ...] = ()
    """Why the row, or a part of it, is not used."""
    known: AddressState = field(default_factory=AddressState)
    after: Person | None = None
    """The Person to write, or None if nothing changes."""


def _list_other_opt_outs(contacts: Sequence[Contact]) -> list[Contact]:
    """Return a Contact with no details for each further number on a row that has opted out."""
    return [
        replace(
            contact,
            address=address,
            name=None,
            first_name=None,
            language=None,
            language_note=None,
            fields={},
            error=None,
        )
        for contact in contacts
        if contact.consent is ListConsent.OPTED_OUT
        for address in contact.other_addresses
    ]


def _is_other_person(person: Person, name: str | None) -> bool:
    """Return whether `name` has another first name than `person`, who may share their phone."""
    if not (person.name and name) or person.name == name:
        return False
    first_names = {build_name_fields(each).get("first_name", "").casefold() for each in (person.name, name)}
    return len(first_names - {""}) > 1


class ContactImport:
    def __init__(
        self, store: Store | None, clock: Clock, contacts: Sequence[Contact], facts: FactParser, *, overwrite: bool
    ) -> None:
        """Plan the changes. `store` is None in a dry run without a stack, which must not call `write_changes`."""
        self._store = store
        self._clock = clock
        self._facts = facts
        self._overwrite = overwrite
        self._fingerprint = compute_digest(
            sorted(
                {(each.address, each.consent) for each in contacts if each.address and each.consent >= ListConsent.NO}
            )
        )
        contacts = [*contacts, *_list_other_opt_outs(contacts)]
        self._is_reimport = store is not None and was_imported(store, self._fingerprint)
        known = read_address_states(store, (each.address for each in contacts if each.address)) if store else {}
        self.changes = list(self._plan_changes(contacts, known, self._clock.now()))

    def write_changes(self) -> Iterator[list[ContactChange]]:
        """Write the changes and yield each batch. Opt-outs are written first, in case the import is interrupted."""
        assert self._store
        pending = sorted((each for each in self.changes if each.after), key=lambda each: -each.contact.consent)
        for start in range(0, len(pending), _BATCH_SIZE):
            yield self._write_batch(self._store, pending[start : start + _BATCH_SIZE])
        mark_imported(self._store, self._fingerprint, self._clock.now())

    def _write_batch(self, store: Store, batch: list[ContactChange]) -> list[ContactChange]:
        for attempt in range(_MAX_ATTEMPTS):
            try:
                if writes := [(each.known, each.after) for each in batch if each.after]:
                    write_people(store, writes)
                return batch
            except WriteConflictError:  # A concurrent turn changed a person, so the batch is planned again.
                self._clock.sleep(0.05 * attempt)
                contacts = [each.contact for each in batch]
                known = read_address_states(store, (each.address or "" for each in contacts))
                batch = list(self._plan_changes(contacts, known, self._clock.now()))
        raise Transient("the same people keep changing")

    def _plan_changes(
        self, contacts: Sequence[Contact], known: dict[str, AddressState], now: datetime
    ) -> Iterator[ContactChange]:
        first_rows: dict[str, int] = {}
        for contact in contacts:
            if not contact.address:
                opt_out_notes = [_UNSTORED_OPT_OUT_NOTE] if contact.consent is ListConsent.OPTED_OUT else []
                yield ContactChange(contact, "refused", (contact.error or "", *opt_out_notes))
            elif (first := first_rows.setdefault(contact.address, contact.line)) != contact.line:
                # A family may share a phone, and their details must not be mixed.
                yield ContactChange(
                    contact, "repeated", (f"Row {first} has this number, so only its consent is read.",)
                )
            else:
                yield self._plan_change(contact, contact.address, known.get(contact.address, AddressState()), now)

    def _plan_change(self, contact: Contact, address: str, known: AddressState, now: datetime) -> ContactChange:
        if known.erased_opt_out:
            return ContactChange(contact, "unchanged", ("They opted out and were erased, and they stay so.",))
        before = known.person or Person(id=generate_id(), addresses=(address,))
        imported_facts, notes = self._facts.parse_facts(contact)
        facts, consent = self._merge_facts(before, imported_facts, notes), self._resolve_consent(before, contact, notes)
        is_widened = (
            before.is_consent_sms_only and contact.consent is ListConsent.YES and not contact.is_consent_sms_only
        )
        is_consent_changed = consent is not before.consent or is_widened
        language = self._resolve_language(before, contact, notes)
        if known.person and (facts, language) == (before.facts, before.language) and not is_consent_changed:
            return ContactChange(contact, "unchanged", tuple(notes), known)
        update: dict[str, object] = {"facts": facts, "language": language}
        if is_consent_changed:
            update |= {
                "consent": consent,
                "consent_changed": ConsentChange(
                    consent=consent,
                    at=now,
                    how=_CONSENT_SOURCE,
                    is_sms_only=consent is Consent.GRANTED and contact.is_consent_sms_only,
                ),
            }
        return ContactChange(
            contact, "changed" if known.person else "new", tuple(notes), known, before.model_copy(update=update)
        )

    def _merge_facts(self, person: Person, imported_facts: dict[str, str], notes: list[str]) -> dict[str, str]:
        """Return the merged facts. Stored facts may be newer, so they take precedence without `overwrite`."""
        if self._overwrite:
            return person.facts | imported_facts
        if conflicting_names := [
            name for name, value in imported_facts.items() if person.facts.get(name, value) != value
        ]:
            notes.append(f"Kept the stored {' and '.join(conflicting_names)}. Use --overwrite to take the list's.")
        return person.facts if _is_other_person(person, imported_facts.get("name")) else imported_facts | person.facts

    def _resolve_language(self, person: Person, contact: Contact, notes: list[str]) -> str | None:
        """Return the language to store. A requested one is always kept, and another is merged as a fact is."""
        if contact.language_note:
            notes.append(contact.language_note)
        if contact.language in (None, person.language):
            return person.language
        if person.is_language_requested:
            notes.append("Kept the language that they asked for.")
        elif self._overwrite or not (person.language or _is_other_person(person, contact.name)):
            return contact.language
        elif person.language:
            notes.append("Kept the stored language. Use --overwrite to take the list's.")
        return person.language

    def _resolve_consent(self, person: Person, contact: Contact, notes: list[str]) -> Consent:
        list_consent = contact.consent
        if person.consent is Consent.WITHDRAWN:
            if list_consent is ListConsent.YES:
                notes.append("They have opted out, and stay so.")
        elif list_consent is ListConsent.UNCLEAR and contact.consent_error:
            notes.append(f"{contact.consent_error} Their consent is not changed.")
        elif list_consent is ListConsent.YES:
            return Consent.GRANTED
        elif list_consent >= ListConsent.NO:
            changed = person.consent_changed
            if not (
                self._is_reimport and person.consent is Consent.GRANTED and changed and changed.how != _CONSENT_SOURCE
            ):
                return Consent.WITHDRAWN if list_consent is ListConsent.OPTED_OUT else Consent.UNKNOWN
            notes.append("They have opted in since this list was first imported, and stay so.")
        return person.consent
