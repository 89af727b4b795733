"""Detects the business-independent features of an English message."""

import re

from turnline.language.analysis import Feature
from turnline.language.en import parties, past_visits
from turnline.language.en.booking_nouns import ADDITIONAL_BOOKING_NOUNS, POSSESSED_BOOKING_NOUNS
from turnline.language.en.booking_references import has_different_booking_reference
from turnline.language.en.clauses import is_question, is_request
from turnline.language.en.consent import has_message_term
from turnline.language.en.danger import find_danger_features
from turnline.language.en.options import has_negation
from turnline.language.en.tokenizer import normalize_text
from turnline.language.en.waitlist_requests import find_waitlist_features

_FACT_QUESTION = re.compile(
    r"\b(?:(?:how|hw) (?:much|long|many|old)|costs?|prices?|pricing|fees?|polic(?:y|ies)|hours|included?"
    r"|how late (?:can|may) (?:i|we) (?!book|schedule|come|be\b)\w+|(?:what time|when) does (?:\w+ ){1,3}(?:open|close)"
    r"|is (?:it|that|this|the \w+|an? \w+) free|what (?:happens|does|should)|(?:you|u|yall) (?:charge|open|closed?)"
    r"|the damage|(?:the|my) total|upcharge|going for$|(?:i|we) (?:be |get )?(?:paying|charged)(?= for))\b"
)
_REFERS_BACK = re.compile(
    r"\b(?:it|its|they|them|those|these|(?:the \w+|that|for|is) one"
    r"|(?:that|this)(?! (?:week|weekend|morning|afternoon|evening|month|i|you|\w+day)\b))\b"
    r"|^(?:and |ok )?(?:what|which|any other) (?!time|day|else|for|now|hour|about|happen)\w+$"
)
_ELLIPSIS = re.compile(
    r"^(?:(?:ok|oh|thanks) )?(?:(?:and )?(?:what|wat|how) (?:about|abt|bout)"
    r"|and(?! (?:how|wh\w+|do|does|is|are|can)\b)) "
)
_HESITATION = re.compile(
    r"^(?:(?:um+|uh+|hm+|eh|oh|ok|sorry|wait) )*(?:(?:hang|hold) on|brb"
    r"|(?:just |give me |gimme )?(?:a|one|1) (?:sec|second|moment|min|minute)"
    r"|(?:let me|lemme|ill have to|gotta) (?:go )?(?:check|ask|look|find|see|grab|get|think)"
    r"|i (?:need|have) to (?:check|ask|look|find out))\b"
)
_ABANDONMENT = re.compile(
    r"\b(?:never ?mind|nvm|disregard|forget (?:about )?(?:it|that)|dont (?:bother|worry about it)|no longer need"
    r"|hold off|dont need (?:\w+ ){0,4}(?:any ?more|after all)|maybe (?:later|another time)"
    r"|(?:ill|i will|gonna|going to) (?:just )?(?:pass|wait|leave it|skip it|(?:call|text|get|check) (?:you )?back"
    r"|(?:do (?:it|this)|book|try) (?:later|another time|some other time))"
    r"|(?:lemme|let me|ill) (?:check|ask|think|look|see|talk) (?:\w+ ){0,5}get back to (?:you|u|ya)"
    r"|^(?:no )?(?:cancel that|leave it)$|(?:keep|leave) it (?:as|the way|where|how)"
    r"|scratch that|(?:leave|skip) it for now|(?:dont|do not) need (?:anyone|anybody|anything|help)|(?:were|im) all set"
    r"|(?:found|going with|hired) (?:someone|somebody|somewhere) else)\b"
)
_OWN_BOOKING = re.compile(
    rf"\b(?:(?:my|our|his|her|their) (?:\w+ ){{0,2}}?|(?:i|we) have (?:an?|any) (?:\w+ )?)"
    rf"(?:{'|'.join(POSSESSED_BOOKING_NOUNS)})s?\b|\bam i booked\b"
)
_STAFF = (
    "human|person|agent|representative|rep|operator|receptionist|manager|supervisor|staff|customer (?:service|support)"
)
_HUMAN_REQUEST = re.compile(
    rf"\b(?:(?:talk|speak|chat|connect me|put me through|transfer me) (?:to|with) (?:someone|somebody)"
    rf"|(?:(?:talk|speak|chat|connect me|put me through|transfer me) (?:to|with)|get me|i want|i need|is there)"
    rf"(?: an?| the| your)?(?: real| live| actual)? (?:{_STAFF}))\b"
    r"|\b(?:(?:talk|speak) (?:to|with)|hear from|get me|i want) (?:the |your )?(?:owner|boss)\b"
    r"|\bwho(?:s| is) in charge|\bsome(?:one|body) (?:needs to|has to|better|must) (?:call|contact) me"
    rf"|^(?:an? )?(?:real |live )?(?:{_STAFF})(?: please| now)?$"
)
_HUMAN_REFUSAL = re.compile(rf"\b(?:no need for|(?:dont|do not) (?:need|want)) (?:an? |the )?(?:real )?(?:{_STAFF})\b")
_ENQUIRY_PREFIX = re.compile(r"\b(?:will|would|do|does) (?:i|we)(?: get to| have to)? $")
"""Before "talk to a person", this asks how the service works."""
_INCIDENTAL_TIME = re.compile(
    r"\b(?:cancel|birthday|birth|born|dob|(?:text|message) me|i had|i was|i went|away|vacation|holiday"
    r"|(?:(?:son|daughter|kid|child|baby|he|she) (?:is|turns|turned)|hes|shes) \d\d?)\b"
)
_CORRECTION = re.compile(
    r"\b(?:instead|actually|rather|i meant|oops|should (?:be|say)|typo|correction|my bad"
    r"|^(?:sorry|wait) (?:its|it is|thats)|(?:someone|somebody|anyone) else)\b"
)
_ADDITIONAL_BOOKING = re.compile(
    rf"\b(?:also|another|second|as well|too$|(?:an?|new) (?:{'|'.join(ADDITIONAL_BOOKING_NOUNS)}|consult\w*))\b"
)
_SIGN_OFF = re.compile(r"\b(?:see|cya|talk to|speak to|talk|speak) (?:you|u|ya|then)\b|\blooking forward\b")
_WRONG_TIME = re.compile(r"\bwrong (?:day|time|date)\b")
_WITHDRAWAL = re.compile(r"\b(?:ill|i will|im going to|im gonna|decided to) (?:just )?keep (?:it|them)\b")
_NEGATION_PREFIX = re.compile(r"\b(?:dont|do not|no need|not|never)\b(?: \w+){0,3} $")
_ABOUT_AGENT = re.compile(
    r"\b(?:(?:are|r) (?:you|u)|is this|am i \w+ (?:to|with)) (?:an? )?(?:real|bot|robot|ai|human|person|automated)\b"
    r"|\bwho (?:is this|are you|am i)\b|\bwhat (?:else )?can you (?:do|help)\b|^(?:menu|options)$"
)
_ZONE_NAME = "(?:eastern|central|mountain|pacific|atlantic|[ecmp]t)"
_ZONE_REGION = "(?:(?:east|west) coast|california|arizona|alaska|hawaii|chicago|denver|new york|london|uk|europe)"
_TIME_ZONE = re.compile(
    r"\b(?:time ?zones?|time difference|whose time|local time|hours? (?:ahead|behind)(?: of (?:you|me|us)| you| here|$)"
    r"|[cmp][sd]t|edt|est(?! (?:cost|price|wait|time|ce)\b)|utc|gmt|bst"
    rf"|(?:{_ZONE_NAME}|{_ZONE_REGION})(?: standard| daylight)? time"
    rf"|(?:that|this|it|those|these|times?|im|am|pm|in|on) {_ZONE_NAME}(?= or | right| here| so | btw|$)"
    r"|(?:that|this|it|those|these|times|in|[ap]m|\d+(?:[ap]m)?) (?:is )?(?:my|your|our) time"
    rf"|(?:im|i am|were|we are|live|based)(?: \w+)? (?:in|on) (?:the )?{_ZONE_REGION})\b"
)


def _is_fact_question(text: str) -> bool:
    return is_question(text) and bool(_FACT_QUESTION.search(normalize_text(text)))


def _parse_human_request(text: str) -> bool | None:
    """Return True if `text` requests a human, False if it refuses one, and None if it does neither."""
    normalized_text = normalize_text(text)
    match = _HUMAN_REQUEST.search(normalized_text)
    if _HUMAN_REFUSAL.search(normalized_text):
        return False
    if match and _ENQUIRY_PREFIX.search(normalized_text, 0, match.start()):
        return None
    return not _NEGATION_PREFIX.search(normalized_text, max(match.start() - 60, 0), match.start()) if match else None


_PATTERNS = {
    Feature.INCIDENTAL_TIME: _INCIDENTAL_TIME,
    Feature.CORRECTION: _CORRECTION,
    Feature.ADDITIONAL_BOOKING: _ADDITIONAL_BOOKING,
    Feature.WRONG_TIME: _WRONG_TIME,
    Feature.WITHDRAWAL: _WITHDRAWAL,
    Feature.ABOUT_AGENT: _ABOUT_AGENT,
    Feature.MENTIONS_TIME_ZONE: _TIME_ZONE,
    Feature.WRONG_NUMBER: re.compile(
        r"^(?:(?:hi|hey) )?(?:mom|mum|dad|grandma|grandpa|babe|honey|sweetie) (?:can|could|are|do|did|i|im|wh\w+)\b"
    ),
    Feature.DISPLEASURE: re.compile(
        r"\b(?:upset|unhappy|(?:not|isnt) (?:\w+ )?(?:happy|ok|okay|acceptable|satisfied)|angry|furious|livid|pissed"
        r"|unacceptable|ridiculous|disappoint\w+|complain\w*|frustrat\w+|terrible|horrible|awful|worst|ruined|rude"
        r"|already \w+ again|overcharged|(?:charged|billed) (?:me )?twice|double (?:charged|billed))\b"
    ),
    Feature.NO_PREFERENCE: re.compile(
        r"^(?:(?:oh|um|honestly|really) )?(?:whenever|whatever|whichever|either|any ?time|any is|any of|any$|flexible"
        r"|(?:it )?doesnt matter|(?:i )?dont (?:care|mind)|no preference|im flexible|you pick|up to you)"
    ),
    Feature.CONDITION: re.compile(r"^(?:(?:and|but|so|also|ok|wait) )*(?:what )?(?:if|in case)\b"),
    Feature.ASKS_WHEN: re.compile(
        r"\bwhat (?:are|is) (?:my|our) (?:appointment|appt|booking)s?$"
        r"|\b(?:what (?:time|day)|when)(?:s| is| was) (?:my|our|(?!this\b)\w+s) \w"
    ),
    Feature.DISCLAIMER: re.compile(r"^(?:i |we )?(?:dont|do not|(?:im |am )?not) (?:want|need|looking|trying) to\b"),
    Feature.FAULT: re.compile(
        r"\b(?:broken?|leak\w*|drip\w*|clog\w*|trip(?:s|ping)|died|dead|burst|busted|cracked|stuck|flicker\w*|jammed"
        r"|(?:stopped|quit|not|isnt|arent) working|wont (?:turn|start|come|open|close|stop|drain|flush)|repair\w*"
        r"|fix(?:ed|ing)?|install\w*|replac\w+|(?:put|hooked|wired) (?:in|up))\b"
    ),
    Feature.MENTIONS_CONTACT_DETAILS: re.compile(
        r"\b(?:(?:my|this) (?:number|phone|contact|data)|(?:your|the) list)\b"
    ),
    Feature.MENTIONS_MEMBERSHIP: re.compile(r"\b(?:subscription|membership)s?\b"),
    Feature.MISTAKE: re.compile(
        r"\b(?:i meant|should (?:be|say)|typo|correction|(?:the|thats the) wrong \w+"
        r"|wrong (?:photo|pic\w*|file))\b(?! no\b)"
    ),
    Feature.ASKS_AVAILABILITY: re.compile(
        r"\b(?:what|anything)(?: \w+){0,2}? (?:you|u|ya|yall)(?: guys)? (?:have|got)\b(?!.*\b(?:me|us|my|our|booked)\b)"
    ),
    Feature.BARE_GREETING: re.compile(r"^(?:morning|afternoon|evening)(?: all| there)?$"),
    Feature.SAME_SERVICE: re.compile(f"{past_visits.SAME_SERVICE.pattern}|{past_visits.SAME_VISIT.pattern}"),
    Feature.SAME_REPRESENTATIVE: re.compile(
        f"{past_visits.SAME_REPRESENTATIVE.pattern}|{past_visits.SAME_VISIT.pattern}"
    ),
    Feature.OTHER_PERSON: parties.OTHER_PERSON,
    Feature.THIRD_PERSON: re.compile(r"\b(?:he|she|him|his|hers?|theirs?)\b"),
    Feature.NON_ATTENDANCE: re.compile(
        r"\bif (?:i|we) (?:\w+ ){0,3}(?:cancel|back out|no show|(?:dont|cant) (?:show|come|make it)|miss (?:it|my))\b"
    ),
    Feature.REMOVAL: re.compile(
        r"\b(?:drop|remove|without|cancel|forget|skip|take \w+ off|(?:cant|cannot|can not|wont|isnt|is not|not) "
        r"(?:come|coming|make it|be coming|be able to come)"
        r"|(?:doesnt|does not|no longer) (?:needs?|wants?) (?:one|it|anything))\b"
    ),
    Feature.ONLY: re.compile(r"\b(?:just|only)\b"),
    Feature.EVERY_BOOKING: re.compile(
        r"\b(?:both|all of (?:them|my|our)|(?:them|us) all|everything"
        r"|(?:all|the two) (?:my |our )?(?:appointments|bookings))\b|^all$"
    ),
    Feature.SUBSTITUTION: re.compile(r"\b(?:add|swap|(?:change|switch|turn|upgrade) (?:\w+ ){1,4}(?:to|into|for))\b"),
    Feature.NOT_AS_BEFORE: past_visits.NOT_AS_BEFORE,
    Feature.NOT_LATE: re.compile(
        r"\b(?:wont be|(?:im|am|were) not(?: going to be| gonna be| running)?|will not be) late\b"
        r"|^(?:is|are) (?!it\b|that\b)(?:\w+ ){1,2}(?:running (?:late|behind)|late|behind)\b"
    ),
    Feature.PRICE_LIST: re.compile(
        r"\b(?:price list|list of prices)\b|(?:^|\b(?:your|the) )(?:prices|pricing|rates)(?: please| like)?$"
    ),
    Feature.HABIT: past_visits.HABIT,
    Feature.ADDITION: re.compile(r"\b(?:add|also|as well|plus|throw in|too(?: please)?$)\b|^(?:(?:oh|yes|ok) )?and\b"),
    Feature.BARE_YES: re.compile(r"^yes$"),
    Feature.RETRY: re.compile(
        r"^(?:(?:ok|okay|yes|please|(?:can|could) you) )*(?:retry|(?:try|check)(?: it| that)? (?:again|now))"
        r"(?: now| please)*$"
    ),
    Feature.THANKS: re.compile(r"thank"),
    Feature.THANKS_FOR: re.compile(r"^(?:thanks|thank you)(?: so much| again)? for(?: (?!i\b|can\b)\w+){1,4}$"),
    Feature.REFERS_BACK: _REFERS_BACK,
    Feature.ELLIPSIS: _ELLIPSIS,
    Feature.HESITATION: _HESITATION,
    Feature.ABANDONMENT: _ABANDONMENT,
    Feature.OWN_BOOKING: _OWN_BOOKING,
    Feature.MENTIONS_BIRTH_DATE: re.compile(r"\b(?:birth|birthday|born|dob)\b"),
    Feature.BOOKING_REQUEST: re.compile(
        r"(?:^(?:(?:please|ok|okay|yes|great|sure|cool|perfect) )*"
        r"|\b(?:(?:can|could) (?:i|we|you)|(?:like|want|need|love|hoping|looking) to|wanna|lets) )"
        r"(?:book|schedule)\b(?! (?:online|by|through|ahead|in advance)\b)"
    ),
    Feature.CANCEL_VERB: re.compile(r"\bcancel\b"),
    Feature.MOVE_VERB: re.compile(
        r"\b(?:move|resched\w*|rebook|postpone|push|(?:change|switch) (?:it|my|the)|make it)\b"
    ),
    Feature.OTHER_OR_WRONG: re.compile(r"\b(?:other|wrong)\b"),
    Feature.EXCLUSION: re.compile(r"^(?:no )?not\b(?! (?:able|going|gonna|free|available|coming|sure))"),
}
"""Each is searched for in the normalized text."""
_PROVIDER_QUESTION = re.compile(
    r"\b(?:who|which(?: \w+){1,3}?)(?: (?:there|here|can|will|would|is|be)){0,2}"
    r" (?:do(?:es|ing)?(?! (?:i|you|we)\b)|(?:teach|offer|perform|giv|handl|provid|run)(?:e|e?s|ing)?) (?P<item>.+)"
)
_AUTOMATIC_REPLY = re.compile(
    r"auto(mat(ed|ic))?[- ]?(reply|response|message|respon[ds]er)|out of (the )?office|do not reply|not monitored"
    r"|unmonitored|driving (with|focus|mode)|(we have|we['’]ve) received your (message|request)",
    re.IGNORECASE,
)


def find_provider_question_item(text: str) -> str | None:
    match = _PROVIDER_QUESTION.search(normalize_text(text))
    return match["item"] if match else None


def find_features(text: str) -> frozenset[Feature]:
    normalized_text = normalize_text(text)
    human_request = _parse_human_request(text)
    conditions = {
        Feature.QUESTION: is_question(text),
        Feature.FACT_QUESTION: _is_fact_question(text),
        Feature.REQUEST: is_request(text) and not _is_fact_question(text),
        Feature.NEGATION: has_negation(text),
        Feature.SIGN_OFF: _SIGN_OFF.search(normalized_text) and not is_question(text),
        Feature.HUMAN_REQUEST: human_request is True,
        Feature.HUMAN_REFUSAL: human_request is False,
        Feature.AUTOMATIC_REPLY: _AUTOMATIC_REPLY.search(text),
        Feature.MENTIONS_MESSAGES: has_message_term(text),
        Feature.DIFFERENT_BOOKING: has_different_booking_reference(text),
    }
    matched = (feature for feature, pattern in _PATTERNS.items() if pattern.search(normalized_text))
    return frozenset(
        (
            *matched,
            *find_danger_features(normalized_text),
            *find_waitlist_features(normalized_text),
            *(feature for feature, is_met in conditions.items() if is_met),
        )
    )
