"""Normalises addresses, so that one phone number identifies one person on every channel."""

import re

from turnline.text_format import remove_invisible_characters

WHATSAPP_USER_PREFIX = "whatsapp:"
"""The address prefix of a WhatsApp user whose phone number is hidden."""
SMS_SENDER_PREFIX = "sms:"
"""The address prefix of a short code or an alphanumeric sender id."""
WITHHELD_CALLER = f"{SMS_SENDER_PREFIX}withheld"
"""The address of the one conversation that lists the missed calls without a caller id."""
RBM_DOMAIN = "@rbm.goog"
"""The optional suffix of an RCS agent's id, whichever provider carries the channel."""

_E164 = re.compile(r"\+[1-9][0-9]{6,14}")
# WhatsApp can report legacy formats: Brazilian mobiles without the leading 9, and Mexican ones with a leading 1.
_OLD_BRAZILIAN = re.compile(r"^(\+55[1-9][0-9])([6-9][0-9]{7})$")
_OLD_MEXICAN = re.compile(r"^\+521([0-9]{10})$")
_NORTH_AMERICAN = re.compile(r"\+1[2-9][0-9]{2}[2-9][0-9]{6}")
_TEN_DIGITS = re.compile(r"(?P<country_code>\+1 ?)?\(?([2-9][0-9]{2})\)?[ .-]?([2-9][0-9]{2})[ .-]?([0-9]{4})")


def normalise_provider_number(number: str) -> str | None:
    """Return `number` with a legacy mobile format converted, or None if it is not +E164."""
    if not _E164.fullmatch(number):
        return None
    return _OLD_MEXICAN.sub(r"+52\1", _OLD_BRAZILIAN.sub(r"\g<1>9\2", number))


def normalise_phone(text: str, region: str) -> str | None:
    """Parse user-entered `text` as a number in `region`. Return it as +E164, or None if it is not a valid number."""
    import phonenumbers  # Slow to load, and the webhook never needs it.

    # Parsing is a tenth of a large import's time, and the usual North American formats do not need it.
    if (match := _TEN_DIGITS.fullmatch(text)) and (match["country_code"] or region in ("US", "CA")):
        return "+1" + "".join(match.groups()[1:])
    text = remove_invisible_characters(text)
    if any(character.isalpha() for character in text):  # phonenumbers would convert letters to keypad digits.
        return None
    try:
        parsed = phonenumbers.parse("".join(c if c.isprintable() else " " for c in text), region)
    except phonenumbers.NumberParseException:
        return None
    number = normalise_provider_number(phonenumbers.format_number(parsed, phonenumbers.PhoneNumberFormat.E164))
    if not number or parsed.extension:
        return None
    # A deployed phonenumbers version lacks new North American area codes, so those are checked by pattern.
    is_valid = _NORTH_AMERICAN.fullmatch(number) or phonenumbers.is_valid_number(phonenumbers.parse(number))
    return number if is_valid else None


def normalise_business_number(text: str, region: str) -> str:
    """Return the business number `text` as +E164, or unchanged if it is not a phone number, such as a short code."""
    return text if _E164.fullmatch(text) else normalise_phone(text, region) or text


def normalise_rcs_sender(sender: str, region: str) -> str:
    """Return the RCS agent id in `sender`, which is the same in every `region`."""
    return sender.removeprefix("rcs:").removesuffix(RBM_DOMAIN)
