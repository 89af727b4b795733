"""Parsing of a contact list, for `turnline send` and `turnline import`."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from decimal import Decimal
from operator import attrgetter
from pathlib import Path

from turnline.channels.addresses import normalise_phone
from turnline.conversation.inputs import Channel
from turnline.language.pack import get_language_pack
from turnline.outreach.event_details import MAX_NAME_LENGTH, MAX_VALUE_LENGTH, collapse_whitespace
from turnline.outreach.language_names import parse_language
from turnline.text_folding import fold_text
from turnline_infra.campaigns.columns import Columns, find_columns
from turnline_infra.campaigns.consent_columns import ListConsent
from turnline_infra.campaigns.list_terms import list_expected_headers
from turnline_infra.spreadsheets import Row, SheetError, read_sheet

_NUMERIC_FORMAT = re.compile(r"\+?(?:\d{8,15}|\d{1,3}(?:,\d{3}){2,4})(?=(?:[.,]0{1,2})?$)")
_LABEL = r"(?:cell?|mobile|mob|home|work|tel|phone|[cmhw])"
_LABELLED = re.compile(rf"^{_LABEL}[:.] ?| ?\({_LABEL}\)$| {_LABEL}$", re.IGNORECASE)
_SCIENTIFIC = re.compile(r"\d[.,]?(\d*)e\+?(\d\d?)", re.IGNORECASE)
_MOBILE_LABEL = re.compile("mobile|cell|iphone", re.IGNORECASE)
_NO_TEXT_LABEL = re.compile("fax|pager", re.IGNORECASE)
_NULL_VALUES = frozenset({"-", "n/a", "N/A", "#N/A", "NULL", "null", "NaN", "nan", "\\N"})


@dataclass(frozen=True, slots=True)
class Contact:
    line: int
    """The 1-based row number, as a spreadsheet shows it."""
    address: str | None
    other_addresses: tuple[str, ...]
    """The row's other valid numbers. Only a refusal applies to them."""
    name: str | None
    first_name: str | None
    """Set only if it cannot be derived from `name`, as "Mary Beth" cannot."""
    language: str | None
    """An ISO 639 code."""
    language_note: str | None
    """Set if the language cell has a value that is not used. It never refuses the row."""
    fields: dict[str, str]
    consent: ListConsent
    """The strictest value among the rows with this number."""
    consent_error: str | None
    """Names the column, if `consent` is UNCLEAR."""
    consent_covers_sms: bool
    """False if only a WhatsApp column says yes."""
    is_consent_sms_only: bool
    """True if every column that says yes names SMS alone."""
    error: str | None
    """Why the number is missing, or a value was left out."""
    cells: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class ContactList:
    contacts: list[Contact]
    fields: frozenset[str]
    """The requested fields that have a column."""
    unused_headers: tuple[str, ...]
    """The headers of the columns that were not read."""


def read_contact_list(
    path: Path, region: str, fields: Collection[str] = (), channel: Channel = "sms", agent_fields: Collection[str] = ()
) -> ContactList:
    """Read the list, with the extra columns `fields` and consent for `channel`. `agent_fields` is as in `find_columns`.

    Raises SheetError if the list as a whole is ambiguous.
    """
    sheet = read_sheet(path, (*list_expected_headers(), *fields), allowed_errors=_NULL_VALUES)
    columns = find_columns(sheet, fields, channel, agent_fields)
    if not sheet.rows:
        raise SheetError(sheet.header_line, "There are no rows under the header.")
    contacts = [_parse_contact(row, columns, region, channel) for row in sheet.rows]
    strictest: dict[str | None, Contact] = {}
    for contact in sorted(contacts, key=attrgetter("consent")):
        refused_addresses = contact.other_addresses if contact.consent >= ListConsent.NO else ()
        strictest |= dict.fromkeys((contact.address, *refused_addresses), contact)
    for index, contact in enumerate(contacts):
        if contact.address and (stricter := strictest[contact.address]).consent > contact.consent:
            contacts[index] = replace(
                contact,
                consent=stricter.consent,
                consent_error=stricter.consent_error,
                consent_covers_sms=stricter.consent_covers_sms,
                is_consent_sms_only=stricter.is_consent_sms_only,
            )
    used = columns.used_indexes
    unused = tuple(column or "(no header)" for index, column in enumerate(sheet.columns) if index not in used)
    return ContactList(contacts, frozenset(columns.fields), unused)


def _parse_contact(row: Row, columns: Columns, region: str, channel: Channel) -> Contact:
    def get_cell(index: int | None) -> str:
        return "" if index is None or row.cells[index] in _NULL_VALUES else collapse_whitespace(row.cells[index])

    phones = _parse_phones([(get_cell(label), get_cell(index)) for index, label in columns.phones.items()], region)
    address, error = next((result for result in phones if result[0]), phones[0])
    other_addresses = tuple(dict.fromkeys(number for number, _ in phones if number and number != address))
    pack = get_language_pack()
    name, first_name = get_cell(columns.name), get_cell(columns.first_name)
    last_names = list(filter(None, map(get_cell, columns.last_names)))
    if last_names and not first_name and not re.search(rf"\b{re.escape(fold_text(last_names[0]))}\b", fold_text(name)):
        name, first_name = "", name  # Beside a last name, "Name" is the first name.
    name = pack.reorder_name(name) or (first_name and " ".join([first_name, *last_names]))
    fields = {field: value for field, index in columns.fields.items() if (value := get_cell(index))}
    if len(name) > MAX_NAME_LENGTH:
        name, error = "", error or f"The name is over {MAX_NAME_LENGTH} characters."
    for field in [field for field, value in fields.items() if len(value) > MAX_VALUE_LENGTH]:
        error = error or f'"{field}" is over {MAX_VALUE_LENGTH} characters.'
        del fields[field]
    values = [(column.parse_cell(row.cells[column.index], channel), column) for column in columns.consent]
    consent, header = max(((value, column.header) for value, column in values), default=(ListConsent.NOTHING, ""))
    granted_channels = {column.channels for value, column in values if value is ListConsent.YES}
    covers_sms = any(channels != {"whatsapp"} for channels in granted_channels)
    is_sms_only = granted_channels == {frozenset({"sms"})}
    consent_error = f'"{header}" is neither yes nor no for this number.' if consent is ListConsent.UNCLEAR else None
    is_derivable = not first_name or pack.find_greeting_name(name, first_name) == pack.find_greeting_name(name)
    first = None if is_derivable else first_name
    language_cell = get_cell(columns.language)[:MAX_NAME_LENGTH]
    language = parse_language(language_cell) if language_cell else None
    language_note = f'"{language_cell}" is not one known language, so it is left out.' if language_cell else None
    return Contact(
        row.line,
        address,
        other_addresses,
        name or None,
        first,
        language,
        None if language else language_note,
        fields,
        consent,
        consent_error,
        covers_sms,
        is_sms_only,
        error,
        row.cells,
    )


def parse_phone(text: str, region: str) -> tuple[str | None, str | None]:
    """Return the normalised number in `text` and None, or None and an error message."""
    if not text:
        return None, "There is no phone number."
    text = _LABELLED.sub("", text)
    if amount := _NUMERIC_FORMAT.match(text):
        text = amount[0].replace(",", "")
    elif scientific := _SCIENTIFIC.fullmatch(text):
        if len(scientific[1]) < int(scientific[2]):
            return None, "A spreadsheet has rounded the phone number. Format the column as text and export it again."
        text = str(int(Decimal(text.replace(",", "."))))
    address = normalise_phone(text, region)
    return address, None if address else "The phone number is not valid. One from abroad needs + and its country code."


def _parse_phones(labelled_cells: list[tuple[str, str]], region: str) -> list[tuple[str | None, str | None]]:
    """Return `parse_phone` of each number, those with mobile labels first. ":::" separates numbers."""
    return [
        parse_phone(number.strip(), region)
        for label, cell in sorted(labelled_cells, key=lambda pair: not _MOBILE_LABEL.search(pair[0]))
        if cell and not _NO_TEXT_LABEL.search(label)
        for number in cell.split(":::")
    ] or [parse_phone("", region)]
