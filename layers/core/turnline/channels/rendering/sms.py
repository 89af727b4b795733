"""Renders messages as text for SMS, and for the other channels through Twilio when they have no rich content."""

from turnline.channels.rendering.plain import (
    MessagePart,
    build_parts,
    build_text_messages,
    format_body,
    format_choices,
    split_before_choices,
)
from turnline.conversation.inputs import Channel
from turnline.conversation.reply import Message, RenderedMessage
from turnline.definition.agent import Agent

MAX_TEXT_LENGTH = 1600

_GSM_EXTENDED = frozenset("^{}\\[~]€|\f")
"""The GSM-7 extension table, whose characters take two septets each."""
_GSM = _GSM_EXTENDED | frozenset(
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789 \r\n"
    "@£$¥èéùìòÇØøÅåΔ_ΦΓΛΩΠΨΣΘΞÆæßÉ!\"#¤%&'()*+,-./:;<=>?¡ÄÖÑÜ§¿äöñüà"
)
_LOOKALIKES = {
    "'": "‘’‚‛′‹›`´ʼ",
    '"': "“”„‟″«»",
    "-": "‐‑‒–—―−•·◦▪",
    "...": "…",
    "/": "⁄",
    " ": "\t\u00a0\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u3000",
    "\n": "\u2028\u2029",
    "": "\u00ad\u200b\u2060\ufeff",
}
_TO_GSM = {ord(character): plain for plain, characters in _LOOKALIKES.items() for character in characters}


def render_message(message: Message, channel: Channel, agent: Agent) -> list[MessagePart]:
    body, choices = format_body(message), format_choices(message, agent)
    # One non-GSM character forces UCS-2, which more than doubles the cost. Twilio may also send RCS as SMS.
    if channel != "whatsapp" and _GSM.issuperset((body + choices).translate(_TO_GSM)):
        body, choices = body.translate(_TO_GSM), choices.translate(_TO_GSM)
    texts = split_before_choices(body, choices, MAX_TEXT_LENGTH)
    if channel != "sms":
        return build_parts(message, build_text_messages(channel, texts))
    return build_parts(
        message, [RenderedMessage(channel="sms", text=text, segments=count_segments(text)) for text in texts]
    )


def count_segments(text: str) -> int:
    """Return the number of billed SMS segments in `text`. A two-unit character never spans two segments."""
    if _GSM.issuperset(text):
        sizes = [2 if character in _GSM_EXTENDED else 1 for character in text]
        single_limit, multipart_limit = 160, 153
    else:
        sizes = [2 if character > "\uffff" else 1 for character in text]
        single_limit, multipart_limit = 70, 67
    if sum(sizes) <= single_limit:
        return 1
    count, used = 1, 0
    for size in sizes:
        if used + size > multipart_limit:
            count, used = count + 1, 0
        used += size
    return count
