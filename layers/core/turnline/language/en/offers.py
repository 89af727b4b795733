"""Finds the appointment times that an English reply offers.

Every day or clock time is an offer, unless its clause declines it, states a booking (which `claims` finds), or has the
shape of general information: a range, a habit, an instruction, a hypothesis, or a subject other than an appointment.
"""

import re

from turnline.language.context import LanguageContext
from turnline.language.en.claims import (
    AFTER_HOUR,
    AUXILIARY,
    CLOCK,
    DAY,
    GENERIC,
    HOUR,
    SLOT,
    TIME,
    Clause,
    find_working_representative,
    is_time_fragment,
    match_clauses,
)
from turnline.language.en.titles import TITLES
from turnline.language.en.tokenizer import normalize_text
from turnline.language.replies import TimeOffer

_DAY_PHRASE = rf"\b(?:next )?{DAY}(?: (?:morning|afternoon|evening))?"
_OPENING = rf"(?:{SLOT}s?|openings?|availability|room|space|gaps?|cancellation|options?|alternative|chair|one)"
_DECLINED = (
    r"(?<!why )(?<!why do )(?<!if )\bnot\b|\b(?:no|nothing|none|never|unavailable|closed|shut|taken|gone|full|wish|busy"
    r"|nobody(?! has)|(?:fully|already|is|are) booked|booked (?:up|out|solid)|too \w+|outside|tricky|whether"
    r"|(?:check|see) if)\b"
)
# A clause with one of these offers its times, whatever else its shape suggests.
_INVITATION = (
    r"\b(?:(?:how|what) about|why (?:do )?not|shall (?:i|we)|(?:can|could) you (?:do|make|come)|let's (?:do|say|try)"
    r"|(?<!you )(?:can|could) (?:\w+ )?(?:do|offer|see|take|come|get|move|switch|put)"
    r"|(?:book|schedule|pencil|squeeze|fit|slot|see) (?:you|him|her|them)|(?:happy|able) to"
    r"|(?:can|could) be (?:with|there|out)|(?:i|we) (?:\w+ )?have (?:got )?(?:an? )?\d"
    r"|(?:come|stop|pop|drop|swing) (?:in|by|over)|only \w+ left|bring (?:\w+ ){1,2}in|an opening|openings|slots?"
    r"|availability)\b"
)
_AVAILABLE = r"\b(?:free|available|open|bookable|spare|empty|works?(?! well)|suits?|yours|appointments?|spots?)\b"
_AVAILABILITY = rf"{_AVAILABLE}|\b(?:fine|good|great|perfect|have|has|earliest|soonest|could|can|would)\b"
_GENERAL_INFORMATION = "|".join(
    (
        # Ranges, deadlines and opening hours.
        rf"\b(?:until|till|before|after|by|from|between|through|since|up to|as (?:early|late) as) (?:\w+ )?(?:{TIME}"
        rf"|\d)",
        rf"\b{TIME} ?(?:to|through|[-–]) ?(?:{TIME}|\d)"
        rf"|\b(?:[a-z]+days|weekends|mornings|evenings|nights?|a day|again)\b",
        r"\b(?:we|doors) (?:\w+ )?(?:open|close|reopen|back|start|finish)\b|\b(?:opens|closes|closing|reopens|hours)\b",
        # Hypotheses, the past, and the person's own plans.
        r"^(?:so )?(?:if|when|since|for an?|say)\b|\b(?:was|were|did|yesterday|you (?:said|asked|mentioned)|cancel)\b",
        # Polite phrases.
        r"\b(?:have a|enjoy|happy|hope|help|understand|feel\w*|thanks?)\b(?! to)",
    )
)
# A clause about an appointment begins with a time, a provider or a slot. Advice begins with an imperative, and other
# information with its own subject: "skip her 7 am breakfast", "parking is free on Sunday".
_APPOINTMENT_SUBJECT = (
    rf"(?:(?:and|or|then|also|otherwise|maybe|perhaps|just|only|even|either|both|yes|sure|still|on|this|next|an?|the"
    rf"|that|looks like|{AUXILIARY}) )*(?:{TIME}|\d|{HOUR}\b"
    rf"|(?:i|we|he|she|there|here|someone|got|try|take your pick|grab|come|want|fancy|how"
    rf"|free|open|available|first|earliest|soonest|closest|nearest|best|you (?:could|would|are)|would you|do you"
    rf"|{{names}})\b"
    rf"|(?:[\w']+ ){{0,3}}(?:{_OPENING}\b|(?:has|have|can|could)\b(?! be)))"
)
_HOURS_TABLE_ROW = rf"(?im)^[-•* ]*[a-z ,&–-]{{3,30}}: {CLOCK} ?[-–] ?{CLOCK}$"
_CLOCK_DIGITS = re.compile(r"\b(\d\d?)(?::(\d\d)|(?= ?[ap]\.?m\b))", re.IGNORECASE)


def find_clock_times(text: str) -> set[str]:
    """Return the times of day in `text`, as "H:MM" in 12-hour form."""
    return {
        f"{int(hour) % 12}:{minute or '00'}"
        for hour, minute in _CLOCK_DIGITS.findall(re.sub(r"\bnoon\b", "12:00", text))
    }


def find_offers(reply: str, context: LanguageContext, *, is_translated: bool = False) -> list[TimeOffer]:
    """Return each time or day that `reply` offers for an appointment, resolved against `context`.

    If `is_translated`, a clause's subject is unreliable, so a day with a clock time is an offer whatever its subject.
    """
    has_hours_heading = re.search(r"(?i)\bhours(?: are)?:\s*\n", reply)
    matches = match_clauses(re.sub(_HOURS_TABLE_ROW, "", reply) if has_hours_heading else reply)
    if not any(re.search(rf"\b{TIME}", clause.text) for clause, _ in matches):
        return []
    # The grammar is slow to load, and most replies name no time.
    from turnline.language.en.time_mentions import find_time_mentions
    from turnline.language.en.time_parser import parse_time_constraint

    names = "|".join(["dr", *(word for name in context.representatives for word in normalize_text(name).split())])
    selected, offers = [], []
    has_verb = is_offer = False
    for clause, claim in matches:
        representative = find_working_representative(clause, context)
        if claim and not representative:
            continue
        if is_time_fragment(clause.text):
            # After a colon or a dash, a time has the role of the clause that introduces it.
            if is_offer or not re.search(rf"{_DECLINED}|{GENERIC}|{_GENERAL_INFORMATION}", clause.preceding):
                selected.append(clause.text)
            continue
        day_phrases = re.findall(_DAY_PHRASE, clause.text)
        if not (is_offer := _is_offer(clause, names, is_translated)):
            if re.match(rf"(?:(?:{names}) )+is (?:free|available)\b", clause.text) and not re.search(
                _DECLINED, clause.text
            ):
                # A range of free hours offers at least its days.
                offers += [TimeOffer(parse_time_constraint(day, context), is_explicit=True) for day in day_phrases]
            continue
        if representative:
            offers += [
                TimeOffer(parse_time_constraint(day, context), True, working_representative=representative)
                for day in day_phrases
            ]
            clocks = find_time_mentions(re.sub(_DAY_PHRASE, "", clause.text), context)
            offers += [TimeOffer(clock, is_explicit=False) for clock in clocks]
            continue
        has_verb |= bool(re.search(f"{_AVAILABILITY}|{_INVITATION}", clause.text))
        # The grammar reads a bare hour only after "at", and finds no time in "come by Sunday" or "10 am slot".
        normalized = re.sub(rf"\b(?:at|for|to|do|of) ({HOUR})(?: sharp|{AFTER_HOUR})", r"at \1", clause.text)
        selected.append(re.sub(r"\b(?:by|slot)\b", "", normalized))
        if named := _find_sole_representative(clause.text, context):
            offers += [TimeOffer(each, True, named) for each in find_time_mentions(selected[-1], context)]
        if has_verb and not re.search(rf"\b{CLOCK}", clause.text):
            # In a question, "today" is a courtesy: "Would you like to book today?"
            days = [day for day in day_phrases if day != "today" or not clause.is_question]
            offers += [TimeOffer(parse_time_constraint(day, context), True, named) for day in days]
    mentions = find_time_mentions(". ".join(selected), context)
    return offers + [
        TimeOffer(constraint, is_explicit=has_verb or constraint.date is not None) for constraint in mentions
    ]


def _find_sole_representative(text: str, context: LanguageContext) -> str | None:
    words = {word for word in normalize_text(text).split() if not word[0].isdigit()}.difference(TITLES)
    named = [name for name in context.representatives if words.intersection(normalize_text(name).split())]
    return named[0] if len(named) == 1 else None


def _is_offer(clause: Clause, names: str, is_translated: bool) -> bool:
    """Return whether `clause` offers the times in it. `names` is a pattern of the representatives' names."""
    # A trailing condition ("if that does not suit") does not decline the time before it.
    text = re.sub(r"(?<!check)(?<!see) if .*", "", clause.text)
    if re.search(rf"{_DECLINED}|{GENERIC}", text):
        return False
    if re.search(_INVITATION, text):
        return True
    if re.search(_GENERAL_INFORMATION, text):
        return False
    if re.search(rf"\b{CLOCK}", text) and re.search(rf"{_AVAILABLE}|\b{DAY}" if is_translated else _AVAILABLE, text):
        return True
    is_hypothetical = re.match(rf"(?:so )?(?:if|for an?) .*\b{TIME}", clause.preceding)
    return not is_hypothetical and bool(re.match(_APPOINTMENT_SUBJECT.replace("{names}", names), text))
