"""Detects words for a threat to life, and whether a message reports one as current. Patterns match normalized text."""

import re

from turnline.language.analysis import Feature

_FAINT = r"(?:faint\w*|pass(?:es|ed|ing)? out|black(?:s|ed|ing)? out)"
_RELATION = (
    r"(?:mom|mum|mother|dad|father|wife|husband|partner|son|daughter|child|kid|baby|toddler|sister|brother|\w*friend"
    r"|grand\w+|neighbou?r|roommate|tenant)"
)
_THIRD_PERSON = rf"(?:hes?|shes?|they|someone|somebody|(?:(?:my|our|the|a) (?:\w+ )?)?{_RELATION}s?)"
_PERSON = rf"(?:im?|{_THIRD_PERSON})"
_PET = r"(?:dog|puppy|pup|cat|kitten)s?"
_AUXILIARIES = r"(?: (?:just|has|have|is|am|was|got|been|suddenly)){0,3}"
_ON_FURNITURE = r"(?:on|in|into) (?:the |my )?(?:couch|sofa|bed)"
_EXPLICIT_DANGER = re.compile(
    rf"\b{_PERSON}{_AUXILIARIES} (?:fainted|blacked out|passed out(?! {_ON_FURNITURE}\b))\b"
    rf"|\b(?:{_PERSON}|{_PET}){_AUXILIARIES} (?:electrocuted|overdosed|unconscious"
    r"|(?:took|taken|swallowed) too many (?:\w+ )?(?:pills|tablets)"
    r"|swallowed (?:an? |some |the )?(?:\w+ )?(?:batter(?:y|ies)|magnets?|pills)"
    r"|(?:swallowed|ate|eaten|drank|drunk) (?:an? |some |the )?(?:\w+ )?(?:bleach|poison|antifreeze))\b"
    # The sender can write, so in the first person these words usually mean fatigue or a late reply.
    rf"|\bim?{_AUXILIARIES} collapsed\b(?! {_ON_FURNITURE}\b)"
    rf"|\b(?:{_THIRD_PERSON}|{_PET}){_AUXILIARIES} (?:collapsed|choking(?! up\b)"
    r"|unresponsive(?! to (?:\w+ )?(?:emails?|calls|texts|messages)\b))\b"
    r"|\b(?:fell|fallen|hit (?:his|her) head)\b.{0,40}\b(?:isnt|not|wont) (?:moving|responding|wak\w+)\b"
    r"|\b(?:dont|do not) want to be alive\b|\bsparks (?:are )?(?:flying|shooting|coming) (?:from|out)\b"
    # "No can you" is the translation of the Spanish "no puede".
    rf"|\b(?:{_PERSON}|{_PET}) (?:cant|no can you|isnt|is not|stopped) breath\w*\b(?! through)"
    rf"|\b{_PERSON}{_AUXILIARIES} (?:having an? (?:stroke|heart attack|seizure)|(?:badly|severely) burn(?:ed|t)"
    r"|an electric shock)\b|\b(?:my|his|her) throat (?:is |feels like its )?closing\b"
    r"|\b(?:i|we) (?:can )?smell gas\b|\b(?:carbon monoxide|co) (?:alarm|detector) is going off\b"
    r"|\b(?:want|wanna|going|gonna|about)(?: to)? (?:kill myself|end my life)\b|\b(?:im|am|feel|feeling) suicidal\b"
    r"|\b(?:blood everywhere|so much blood|gushing blood|(?:coughing|throwing) up blood)\b"
    r"|\b(?:house|home|building|kitchen|garage|attic|roof|car|furnace|heater|boiler|unit|oven|stove|dryer|outlet|panel|pan)"
    r" (?:is on|(?:just |has )?caught(?: on)?) fire\b"
)
_DANGER_TERM = re.compile(
    r"\b(?:breath\w*|chok\w+|wheez\w+|throat|swell\w+|chest|bleed\w+|seiz\w+|unconscious|collapsed|faint\w*"
    r"|pass(?:ed|ing)? out|poison\w*|overdose|fire|flames?|smoke|smoking|spark\w+|gas|monoxide|co|shocked"
    r"|swallowed|tongue|anaphyla\w+)\b"
)

_FAINT_TRIGGER = (
    r"(?:(?:the sight of|seeing|getting|giving|having) )?(?:an? |the |my )?"
    r"(?:blood(?: draws?| tests?| work)?|needles?|injections?|shots|vaccines)"
)
_SYMPTOM = (
    rf"(?:(?:get dizzy and |(?:get|feel|go) )?{_FAINT}(?: spells)?|seizures?|anaphylaxis|anaphylactic shock"
    r"|an? (?:seizure|anaphylactic reaction))"
)
_PAST_INCIDENT = rf"(?:{_SYMPTOM}|collapsed|an? (?:\w+ )?(?:fire|gas leak))"
_FREQUENCY = r"(?:always|usually|sometimes|often|occasionally|normally|tends? to)"
_LONG_AGO = (
    r"(?:(?:(?:a|few|couple|of|about|like|many|\d+) ){0,3}(?:years?|months) (?:ago|back)|last year|in (?:19|20)\d\d"
    r"|(?:as|when (?:i|he|she) was) (?:a (?:kid|child|baby|teen\w*)|little|young\w*)|in (?:high school|college))"
)
_CIRCUMSTANCE = r"(?: (?:at|during|in|after) (?:the|an?|my) (?:blood )?\w+)?"
_SUBJECT = rf"(?:{_PERSON}|we)"
_NON_CURRENT_STATEMENTS = (
    # Only fainting at blood or needles is a harmless habit. "I always smell gas" needs an alert.
    rf"(?:{_FREQUENCY} )?{_PERSON}(?: {_FREQUENCY}| can)? (?:get dizzy and |get |go )?(?:faints?|pass(?:es)? out)"
    rf"(?: {_FREQUENCY})? (?:at|with|around|during|(?:when|whenever|if) (?:i |he |she )?(?:sees?|gets?))"
    rf" {_FAINT_TRIGGER}",
    rf"{_FAINT_TRIGGER}(?: {_FREQUENCY})? makes? (?:me|him|her) {_SYMPTOM}",
    rf"{_PERSON} (?:(?:am |is )?prone to|(?:have|has) a history of|tends? to|used to(?: have| get)?) {_SYMPTOM}"
    r"(?: a lot| easily| all the time)?",
    rf"{_SUBJECT}(?: had| once)? {_PAST_INCIDENT}(?: once| twice)?{_CIRCUMSTANCE} {_LONG_AGO}{_CIRCUMSTANCE}",
    rf"{_LONG_AGO} {_SUBJECT}(?: had)? {_PAST_INCIDENT}{_CIRCUMSTANCE}",
    rf"what(?: happens| would happen)? if i (?:faint|pass out){_CIRCUMSTANCE}",
    r"(?:has|does|do) (?:anyone|anybody|people)(?: ever)? (?:faint(?:ed)?|pass(?:ed)? out)"
    r"(?: during (?:it|this|that))?",
    r"what (?:should|do|would) (?:i|we) do if (?:there is|theres|i|we) ever (?:\w+ ){0,2}(?:gas(?: leak)?|smoke|fire)",
    rf"(?:im|i am) (?:scared|afraid|worried|nervous)(?: that)? i (?:might|will|could) {_FAINT}"
    rf" (?:during the \w+|(?:at|when i see) {_FAINT_TRIGGER})",
    rf"i (?:(?:almost|nearly) )?{_FAINT} (?:when i (?:saw|read|heard)|at) (?:the|your|that|those)"
    r" (?:price|bill|quote|total|estimate)s?",
)
_ASIDE = r"(?:hi|hey|hello|oh|omg|ok|so|also|fyi|btw|lol|lmao|haha\w*|sorry|just so you know|(?:just a )?heads up)"
_NON_CURRENT_DANGER = re.compile(
    rf"(?:{_ASIDE} ){{0,3}}(?:{'|'.join(_NON_CURRENT_STATEMENTS)})"
    rf"(?: (?:{_ASIDE}|(?:is|will) (?:that|this)(?: be)? (?:ok|a problem|an issue))){{0,3}}"
)
"""It must match the whole message, since any other word may report a current emergency."""
_PAST_TIME = rf"(?:{_LONG_AGO}|last (?:time|month|week)|in the past)"
_NON_CURRENT_PREFIX = re.compile(rf"\b(?:{_PAST_TIME}|(?<!know )(?<!sure )if|in case)(?: (?:my|our|the|theres))? $")
_NON_CURRENT_SUFFIX = re.compile(rf"{_CIRCUMSTANCE} (?:{_PAST_TIME}|once|before(?! (?:the|his|her|my|our|we|i)\b))\b")
_SLEEP_IDIOM = re.compile(r"\bi (?:just )?passed out (?:early|last night)\b")
_RECURRENCE = re.compile(r"\b(?:again|still)\b")
_MAX_PREFIX_LENGTH = 60


def find_danger_features(normalized_text: str) -> set[Feature]:
    explicit_matches = list(_EXPLICIT_DANGER.finditer(normalized_text))
    if not explicit_matches and not _DANGER_TERM.search(normalized_text):
        return set()
    if _NON_CURRENT_DANGER.fullmatch(normalized_text):
        return {Feature.DANGER, Feature.NON_CURRENT_DANGER}
    is_current = any(map(_is_current_report, explicit_matches))
    return {Feature.DANGER, Feature.EXPLICIT_DANGER} if is_current else {Feature.DANGER}


def _is_current_report(match: re.Match[str]) -> bool:
    """Return False if a condition or a past time is adjacent to `match`, so that the router's score decides.

    The same words elsewhere in the message do not qualify the phrase: "my dad collapsed, call me if you can".
    """
    text, start, end = match.string, match.start(), match.end()
    return bool(_RECURRENCE.search(text, end)) or not (
        _NON_CURRENT_PREFIX.search(text, max(start - _MAX_PREFIX_LENGTH, 0), start)
        or _NON_CURRENT_SUFFIX.match(text, end)
        or _SLEEP_IDIOM.match(text, start)
    )
