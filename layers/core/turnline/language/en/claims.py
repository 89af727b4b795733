"""Finds what an English reply claims has happened.

A clause is a claim if it matches a claim pattern, whatever its verb, unless it belongs to a harmless class: a question,
a negation, a condition, a generic statement or a verb in `_HARMLESS_VERB`. Vocabulary only selects the `ClaimKind`.
The length of a clause is bounded, so parsing takes linear time. Patterns stay strings until first use, so a turn with
no model reply does not compile them at a cold start.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from turnline.language.context import LanguageContext
from turnline.language.en.booking_nouns import REPLY_BOOKING_NOUNS
from turnline.language.en.tokenizer import normalize_text
from turnline.language.replies import Claim, ClaimKind
from turnline.text_folding import fold_text

if TYPE_CHECKING:
    from turnline.conversation.time_constraint import TimeConstraint


@dataclass(frozen=True, slots=True)
class Clause:
    text: str
    """In lower case, with contractions expanded."""
    preceding: str
    """The part of the sentence before `text`."""
    is_question: bool


_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
DAY = (
    r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|today|tonight|tomorrow|tmrw|this (?:morning|afternoon|evening)"
    r"|(?:mon|tues?|weds?|thur?s?|fri|sat|(?<!the )sun)(?= (?:at )?\d)|the \d\d?(?:st|nd|rd|th)"
    rf"|{_MONTH} \d\d?(?:st|nd|rd|th)?|\d\d?(?:st|nd|rd|th)? (?:of )?(?!may\b){_MONTH})\b"
)
HOUR = r"(?:1[0-2]|[1-9]|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
AFTER_HOUR = rf"(?=$|,| (?:if|is|works?|would|on|with|in the|or|and|it is|instead|then|sharp|for you|{DAY})\b)"
CLOCK = (
    rf"(?:\d\d?:\d\d(?: ?[ap]m)?|{HOUR} ?(?:[ap]m|o'?clock)|noon|midday|midnight|(?:half|quarter) (?:past|to) {HOUR}"
    rf"|(?:at|to|for|(?:how|what) about) {HOUR}{AFTER_HOUR})\b"
)
TIME = rf"(?:{DAY}|{CLOCK})"
SLOT = f"(?:{'|'.join(REPLY_BOOKING_NOUNS)})"
AUXILIARY = r"(?:is|are|(?<!\d )am|was|were|has|have|had|will|would|can|could|shall|should|may|might|must|do|does|did)"
GENERIC = (
    r"\b(?:usually|always|often|normally|typically|generally|sometimes|automatically|most|every|each|daily|whenever"
    r"|notice|by (?:text|email)|at the (?:end|start|time)|as (?:part|standard)|on average|for example)\b"
)
PROPOSAL = (
    r"\b(?:free|available|availability|open(?:ings?|ed up)?|bookable|options?|room|space|gaps?|earliest|soonest"
    r"|works?|suits?|prefer|pick|choose|either|(?:how|what) about|why not|can|could|would|shall|want)\b"
)

_MAX_CLAUSE_LENGTH = 300
_EXPANSIONS = {
    r"[’‘`]": "'",
    r"[*_\"“”()]": "",
    r"[✅✔☑✓]": "\nconfirmed\n",
    r"(\d|[ap]m|day) ?(?:[→➡]|->) ?": r"\1 moved to ",
    r"(?<![a-z])([ap])\.m\b(?:\.(?= (?:on|with|or|and|is|to|[a-z]+day|tomorrow)\b|,))?": r"\1m",
    r"\b(dr|mrs?|ms|jan|feb|aug|sept?|oct|nov|dec|tues?|thurs?|fri)\.(?= )": r"\1",
    r"\b(?:can't|cannot)": "can not",
    r"\bwon't": "will not",
    r"n't\b": " not",
    r"'ve\b": " have",
    r"'re\b": " are",
    r"'ll\b": " will",
    r"'m\b": " am",
    r"'d\b": " would",
    r"'s(?= (?:been|got|gone)\b)": " has",
    r"\b(it|that|he|she|there|here|how|what|everything|nothing)'s\b": r"\1 is",
    r"(?<!let)'s(?= (?:free|available|open|all|now|in|on|off|yours|done|set|\w+ed|\w+ing (?:you|it))\b)": " is",
    r"\b(?:no (?:problem|worries|trouble)|not (?:a problem|to worry)|do not worry)\b": "ok,",
    r"\b(?:am|are|is) going to\b": "will",
    r"\blet me (?!know)": "i will ",
    r"\b(?:gone|went) ahead and |\b(?:managed|was able|been able) to ": "did ",
    r"\bgo ahead and |\b(?:make|be) sure to ": "",
    r"[ \t]+": " ",
}
_SENTENCE = r"(?:[^.!?\n\u2300-\u2bff\U0001f300-\U0001faff]|\.(?=\w))+\??"
_CONDITION = r"(?:if|once|when|whenever|after|until|unless|before|whether|as (?:soon|long) as|provided|in case)"
# A comma inside a date or a list of times does not end a clause.
_CLAUSE_BOUNDARY = (
    rf"; |: | ?[—–](?!\d) ?| - |,?(?<! or) (?:but|so|because|though|although|however) "
    rf"|, (?!(?:and |or |at |on |with |for )?(?:{TIME}|\d)|with )|(?<!\d)(?<!\d..|day|oon|row| [ap]m), (?={TIME})"
    rf"|(?<=day), (?=[a-z]+day)|, and (?={CLOCK} is )"
    rf"|,? and (?=(?:i|we|you|your|it|that|there|they|he|she)\b|(?:\w+ ){{1,3}}{AUXILIARY}\b)(?!{TIME})"
)

# The harmless classes.
_INVERTED = rf"(?:and |or )?(?:{AUXILIARY} (?:i|we|you|it|that|this|there|your|the)|what|which|who|how)\b"
_NON_ASSERTIVE = (
    rf"\b(?:{_CONDITION}|not|no(?! longer)|nothing|never|neither|nobody|none|make sure|ensure|(?:to|please) check"
    r"|like|want|think|hope|glad|say|said|mentioned|which|how|why|what|where|whose|who)\b|^check\b"
)
_CONDITION_BEFORE = (
    rf"(?:^|, |but |and |so )(?:{_CONDITION}|otherwise|in that case|with (?:\S+ ){{1,4}}notice)\b"
    r"|^(?:just |please )?(?:say|reply|tell|send|give|pick|choose|sign|confirm|let|text|tap|share|bring|come)\b.* and $"
)
_CONDITION_AFTER = rf"\b(?:{_CONDITION} (?:you|we|i|it|they|the|a|your|that|there)|only(?! {SLOT})|as needed)\b"
_UNAVAILABLE = (
    rf"^(?!.*\byour?\b).*\b(?:is|are|was|been) (?:(?:already|fully) booked|booked (?:up|out|solid)|(?:\w+ )?taken$)"
    rf"|^(?!.*\byour?\b).*\b(?:{TIME}|slot|spot) (?:is|has) (?:\w+ )?gone$"
)
_HISTORY = (
    rf"\b(?:last (?:year|month|spring|summer|fall|autumn|winter)|(?:year|month)s? ago"
    rf"|(?:in|since) (?:{_MONTH}|\d{{4}})\b(?! \d))"
)
# Verbs of thought, perception and speech, and participles that are adjectives.
_HARMLESS_VERB = (
    r"(?:check|double|look|search|see|saw|hear|read|notic|miss|(?:mis)?underst|th(?:ink|ought)|mean|assum|guess|wonder"
    r"|want|hop|wish|need|lov|enjoy|appreciat|sa(?:y|id)|mention|explain|answer|suggest|recommend|advis|apologi|list"
    r"|narrow|tr(?:y|ied)|help|assist|wait|f(?:ind|ound)|show|lik|feel|learn|pleas|delight|excit|thrill|worr|concern"
    r"|interest|confus|disappoint|frustrat|cover|allow|suppos|requir|entitl|invit|locat|bas|licens|train|design"
    r"|qualif|certif|experienc|limit|pric|insur|guarante|staff|agre|welcom|offer|run|work|unchang)"
    r"(?:e|ed|ing|ood|and|d|ied|[sz]ed?|ning)?\b"
    r"|(?:be|do|keep|leave|left)\b(?! (?:\w+ ){0,2}(?:a note|a message|you (?:in|down)))"
    r"|(?:used|closed|opened|included)\b(?! (?:an?|your|it|that)\b)|told (?:it|that)\b"
    r"|hav(?:e|ing) (?:a|to)\b|(?:got|made|make) (?:it|that|that wrong|you covered|a mistake|sure|our day)$"
    r"|(?:ask|tell|told|let|give|walk|talk)\w* (?:you|for|a)\b"
)

_ADVERBS = r"(?:(?:now|just|all|also|already|still|both|indeed|\w+(?<!on)(?<!app)(?<!rep)ly) ){0,3}"
_PARTICIPLE = (
    r"(?:[a-z]+[^e\W]ed|freed|held|told|(?:re)?sent|(?:re|un)?done|made|put|(?:re)?set|let(?!'| (?:me|us)\b)|took|taken"
    r"|gave|given|left|brought|kept|paid|gone|went|spoken?|wrote|written|rang|struck|stuck|thrown|withdrawn)\b"
)
_BE = rf"(?:is|are|remains?|stays?) {_ADVERBS}"
_RECORD = (
    rf"(?:{SLOT}|cancellation|order|refund|deposit|payment|fee|charge|credit|request|message|change|details|ticket"
    r"|note|reminder|confirmation|receipt|invoice|replacement|refill|prescription|complaint|account|money)"
)
_REFERENT = rf"(?:you|your|yours|it|that|this|him|her|them|one|(?:the|an?) (?:\S+ ){{0,2}}{_RECORD})\b"
_WORD = rf"(?: (?!(?:{AUXILIARY}|be|gets?|to be)\b)\S+)"
_SUBJECT = (
    rf"\b(?:you|yours|it|that|this|everything|both|all|he|she|{TIME}|(?:your|(?!let)\w+'s){_WORD}{{1,6}}?"
    rf"|(?:the|that|this|both){_WORD}{{0,2}} {_RECORD}s?(?: (?:for|on|with|at|of){_WORD}{{1,4}}?)?)"
)
_CALENDAR = r"(?:calendar|schedule|books?|diary)"
_RESULT = (
    rf"(?:(?:on|in|off|out of) (?:the|our|your|his|her|\w+'s) (?:\S+ )?(?:{_CALENDAR}|\w*list|system|file|account"
    r"|records?|chart|profile|notes|queue|mail|post|inbox)|on (?:file|order|hold|record|(?:its|their|his|her|the) way)"
    r"|en route|(?:head|go|com)(?:ing|ed) (?:back|your way|(?:out )?to you\w*)|yours|up to date|aware|in the loop"
    r"|successful|a success|no longer|good to go|in place|in hand|with (?:the|our) (?:\w+ )?(?:team|manager)"
    r"|under your name"
    r"|(?:in|on|off|down|through|on it|complete|active|official|history|a date)$|down (?:for|as|to))\b"
)
_END = (
    rf"(?: (?:it|in|up|on|off|over|out|down|back|along|through|aside|away|forward|care of))*"
    rf"(?:$|,| (?:now|just now|already|and|as (?:requested|you))\b| (?:for|to|on|under|as|in|from) your?\b"
    rf"| (?:(?:for|to|on|at|until) )?(?:next )?(?:{TIME}|{_MONTH}\b))"
)
_VERB = r"(?P<verb>\w+)"
_OWN_ACTION = (
    rf"\b(?:i|we(?=.* (?:{_REFERENT}|{TIME}|know|team))) {_ADVERBS}"
    rf"(?:(?:have )?(?:checked|looked|found) (?:\w+ ){{0,3}}and (?={_PARTICIPLE})"
    rf"|(?:have |had )?{_ADVERBS}(?={_PARTICIPLE})"
    rf"|(?:have )?did |(?:am|are) {_ADVERBS}(?=\w+ing\b)|(?:have )?(?=got {_REFERENT})"
    rf"|have (?:got )?(?:your|it|that|{TIME}){_WORD}{{0,4}} (?={_PARTICIPLE})){_VERB}"
)
_PROMISE = rf"\b(?:i|we(?= will (?!see|\w+ you(?! in| down))\w+ {_REFERENT})) will {_ADVERBS}{_VERB}"
_COMPLETED_SHAPES = (
    _OWN_ACTION,
    # "The fee has been waived", "Nina has taken over your booking", "Your booking was changed".
    rf"\b(?:has|have) {_ADVERBS}been {_ADVERBS}(?={_PARTICIPLE}){_VERB}",
    rf"(?<!you )\b(?:has|have) {_ADVERBS}(?={_PARTICIPLE}|got |seen )(?=.*\byour?\b){_VERB}",
    rf"(?:^|(?<=that )){_SUBJECT}(?<!you) (?:(?:has|have|was|were) )?{_ADVERBS}(?={_PARTICIPLE})(?!done in){_VERB}",
    rf"\b(?:is|are) (?:now (?:being )?|being ){_ADVERBS}(?={_PARTICIPLE}){_VERB}",
    rf"^consider (?:\S+ ){{1,4}}?(?={_PARTICIPLE}){_VERB}",
)
_FRAGMENT = (
    rf"^(?:and )?{_ADVERBS}(?={_PARTICIPLE}|did \w+ you|got (?:you|him|her|them)"
    rf"|\w+ing (?:you|your|it|that|the)\b.* now$)"
    rf"|^(?!(?:you|we|they|i)\b)(?:\S+ ){{1,4}}?(?={_PARTICIPLE}(?:{_END}"
    rf"| (?:to|for|with|from|on|at)(?: \S+){{1,4}}$))(?!.*\bor\b)"
)
_PASSIVE_LIST = r"\b(?:is|are|be|get\w*(?: \w+)?) \w+ed\b"
_STATE_SHAPES = (
    # "Your spot is secured", "You're booked with Dana", "It's off the calendar", "Your address is now 4 Elm Street".
    rf"{_SUBJECT} (?:{_BE}|will be )(?={_PARTICIPLE}{_END}){_VERB}",
    rf"\b(?:you|your (?:\S+ ){{0,2}}{SLOT}) {_BE}(?={_PARTICIPLE}){_VERB}",
    rf"(?:\b(?:is|are|was|were) |^(?!no )){_ADVERBS}(?:back |number \w+ )?{_RESULT}",
    rf"\b(?:i|we) {_ADVERBS}have (?:got )?(?:\S+ ){{1,4}}(?:down (?:for|as)|on file|on hold)\b|\b(?:is|are) all set\b",
    r"\byour (?:refund|credit|money|replacement) (?:will|should)\b|\b(?:confirmation|reminder)\b.* shortly\b",
    rf"{_SUBJECT} (?:(?:is|are|has|have|will) now(?! [$£€])|now [a-z]+)\b|\b(?:has|with) your name on\b"
    rf"|\bnow (?:shows?|reads?|lists?|have your?)\b",
    # "The team knows", "Someone will be in touch", "You won't be billed again".
    r"\b(?:knows(?:$| (?:you|about|to|now))|(?:has|have|got) (?:your|the) (?:message|note|request|heads.up))\b",
    r"\bwill (?:\w+ )?(?:be in touch|get back to you|reach out|follow up"
    r"|(?:call|ring|phone|contact) you (?:back|\w+ly|soon))",
    r"\byou will (?:no longer|not (?:\w+ ){1,5}(?:again|any ?more|further))\b",
    rf"\byou {_ADVERBS}(?:do )?have (?:got )?(?:an?|one|your) (?:\S+ ){{0,3}}(?!time){SLOT}\b",
    rf"\b(?:i|we) {_ADVERBS}have you\b|\bsee you (?:then|there)\b|\b{TIME}.{{0,20}} it is$",
    # A status without a verb: "Cancellation complete".
    rf"^(?:\w+ )?(?:{_RECORD}|reschedul\w+|update|move) (?:complete|successful)$",
    # The state of a record: "Your spot is safe", "A credit is waiting", "Your visit no longer appears".
    rf"\byour (?:\S+ )?(?:spot|slot|place|booking|reservation) {_BE}(?:safe|secure)\b",
    rf"\b(?:{_RECORD}) {_BE}(?:waiting|pending|processing|in progress|underway)\b",
    rf"\byour (?:\S+ )?{_RECORD} no longer\b",
    rf"\b(?:slot|spot|time) {_BE}(?:free|open|available) (?:again|(?:for|to) (?:others|someone else))\b",
    # A statement that presupposes an action: "Your confirmation number is 4412", "Expect a call".
    r"\byour (?:\w+ )?(?:reference|(?:confirmation|booking|ticket|case) (?:number|code)) is #?[a-z-]*\d",
    r"(?:^(?:please )?|\byou (?:can|should) )(?:expect|(?:look|watch|keep an eye)(?: out)? for) (?:an?|the|your|our)"
    r" (?:\w+ )?(?:call|callback|confirmation|email|text|refund)\b",
)
# Any statement that joins the person to a day or a time, and proposes nothing, says that they have a booking.
_APPOINTMENT = (
    rf"\b(?:you {_ADVERBS}(?:are|have|booked|start|will (?:be|see))|yours|your {TIME}"
    rf"|your (?:\S+ ){{0,3}}(?:{_RECORD}|is|\w+s(?= {TIME}))|(?:see|expect|\w+ing|will(?: \w+){{1,3}}) your?"
    rf"|will (?:be (?:there|out|over)|come|arrive)"
    rf"|(?:is|are) {_ADVERBS}(?:due|in|set(?! to)|booked|scheduled|confirmed)|has you"
    rf"|new {SLOT} is|it {_BE}(?:on |at )?(?={DAY}.*{CLOCK}|{CLOCK}.*{DAY}))\b"
)
_BARE_APPOINTMENT = rf"(?=.*{DAY})(?=.*{CLOCK})(?!.* (?:or|and) )"

_WORKING_TIME = (
    r"(?:and )?(?P<name>(?:\w\S* ){1,3}?)(?:only |also )?(?:works|starts|finishes|is (?:only |also )?(?:in|working))\b"
)
_BEYOND_WORKING_TIME = rf"\b(?:your?|yours|for|free|available|open\w*|has|have|can|could|{SLOT}s?|\w+ed)\b"

# The first pattern that matches the verb gives the kind. Failing that, the first that matches the clause.
_KINDS = {
    ClaimKind.UNSUBSCRIBED: r"unsubscrib|opted|mailing list",
    ClaimKind.CANCELLED: rf"cancel(?!lation list)|no longer (?:booked|sched|on)|off \S+ {_CALENDAR}",
    ClaimKind.TRANSACTION: r"refund|reimburs|waive|credit|charge|fee\b|deposit|payment|money|discount|billed"
    r"|wait\w* ?list",
    ClaimKind.STAFF_NOTIFIED: r"notif|alert|inform(?!at)|t[oe]l[dl]\b|ask|messag|ping|escalat|forward(?:ed|ing)|flag"
    r"|pass"
    r"|know|aware|heads|team|staff|manager|desk|reception|in touch|back to you|reach|follow up"
    r"|(?:call|ring) you (?:back|soon)",
    ClaimKind.ORDER_STATUS: r"order|ship|dispatch|deliver|package|parcel|replacement|refill|prescription|receipt"
    r"|\w+ way",
    ClaimKind.BOOKING_CHANGED: rf"(?:re)?(?:book|schedul)|reserv|confirm(?!ation)|pencil|mov(?:ed|ing)|{SLOT}\b"
    rf"|{_CALENDAR}",
    ClaimKind.DETAILS_SAVED: r"sav(?:e|ing)|note|updat|record|stor|address|e-?mail|number|name|details|file|profile"
    r"|chart",
}


def split_clauses(text: str) -> Iterator[Clause]:
    """Yield the clauses of `text` in order."""
    text = fold_text(text)
    for pattern, replacement in _EXPANSIONS.items():
        text = re.sub(pattern, replacement, text)
    for match in re.finditer(_SENTENCE, text):
        sentence, start = match[0].strip(" ?-•"), 0
        boundaries = [boundary.span() for boundary in re.finditer(_CLAUSE_BOUNDARY, sentence)]
        for end, next_start in (*boundaries, (len(sentence), len(sentence))):
            is_question = match[0].endswith("?") and (
                end == len(sentence) or bool(re.match(_INVERTED, sentence[start:]))
            )
            for offset in range(start, end, _MAX_CLAUSE_LENGTH):
                clause = sentence[offset : min(end, offset + _MAX_CLAUSE_LENGTH)].strip(" ,:")
                yield Clause(clause, sentence[max(offset - _MAX_CLAUSE_LENGTH, 0) : offset], is_question)
            start = next_start


def is_time_fragment(text: str) -> bool:
    """Return whether `text` consists of days and times alone, as a list item or a chip does."""
    remainder = re.sub(rf"\b(?:{TIME}|with \w+|at|on|or|and|next|this|in the|morning|afternoon|evening)\b", "", text)
    return bool(re.search(rf"\b{TIME}", text)) and not re.search(r"[a-z]", re.sub(_MONTH, "", remainder))


def find_working_representative(clause: Clause, context: LanguageContext) -> str | None:
    """Return the representative whose working time `clause` states, as in "Dana is in on Tuesday"."""
    match = re.match(_WORKING_TIME, clause.text)
    if not match or re.search(_BEYOND_WORKING_TIME, clause.text):
        return None
    words = set(normalize_text(match["name"]).split())
    return next((name for name in context.representatives if words <= set(normalize_text(name).split())), None)


def find_claims(reply: str, context: LanguageContext) -> list[Claim]:
    """Return the claims in `reply`, with the times that they name resolved against `context`."""
    matches, claims = match_clauses(reply), []
    names = {fold_text(name) for name in re.findall(r"\b(?:with|seeing) (?:Dr\.? )?([A-Z][a-z]+)", reply)}
    unknown_names = context.representatives and names - set(normalize_text(" ".join(context.representatives)).split())
    for index, (clause, match) in enumerate(matches):
        if not match or find_working_representative(clause, context):
            continue
        # "You're all set! Thursday at 10." names its time in the next clause.
        fragments = [each.text for each, _ in matches[index + 1 : index + 2] if is_time_fragment(each.text)]
        constraint = _parse_named_time(" ".join((clause.text, *fragments)), context)
        if constraint and unknown_names and not unknown_names.isdisjoint(normalize_text(clause.text).split()):
            constraint = replace(
                constraint, problem="contradiction"
            )  # No booking is with someone who is not a representative.
        verb = match.groupdict().get("verb") or ""
        stem = re.sub(r"(.)\1$", r"\1", re.sub(r"(?<=..)(?:ied|ying|y|ed|ing|e)$", "", verb))
        is_own_action, is_promise = match.re.pattern in (_OWN_ACTION, _PROMISE), match.re.pattern == _PROMISE
        claims.append(Claim(_classify_claim(match, verb, constraint), constraint, stem, is_own_action, is_promise))
    return claims


def match_clauses(text: str) -> list[tuple[Clause, re.Match[str] | None]]:
    """Return each clause of `text`, with its match if it is a claim."""
    clauses = list(split_clauses(text))
    # Chips and list items are on lines of their own, and are offers.
    has_proposal = "\n" in text or any(each.is_question or re.search(PROPOSAL, each.text) for each in clauses)
    return [(each, _match_claim(each, has_proposal=has_proposal)) for each in clauses]


def _match_claim(clause: Clause, *, has_proposal: bool) -> re.Match[str] | None:
    """Return the first match of a claim's shape in `clause` that belongs to no harmless class."""
    text = clause.text
    if is_time_fragment(text):
        return None if has_proposal else re.match(_BARE_APPOINTMENT, text)
    if clause.is_question and (re.match(_INVERTED, text) or not re.search(r"\b(?:i|we) have\b", text)):
        return None
    if re.search(rf"{_UNAVAILABLE}|{_HISTORY}", text):
        return None
    shapes = [*_COMPLETED_SHAPES]
    is_conditional = re.search(_CONDITION_BEFORE, clause.preceding) or re.search(_CONDITION_AFTER, text)
    if not is_conditional and not re.search(GENERIC, text):
        shapes += [_PROMISE, *_STATE_SHAPES]
        if re.search(rf"\b{TIME}", text) and not re.search(rf"{PROPOSAL}|\b(?:not|no|by)\b", text):
            shapes.append(_APPOINTMENT)
    # A fragment has no auxiliary, and does not continue a list such as "it is cleaned, removed, and dressed".
    is_list_item = re.search(r"\b(?:is|are|be|get)\b" if text.startswith("and ") else _PASSIVE_LIST, clause.preceding)
    if not is_list_item and not re.search(rf"(?<!^)\b{AUXILIARY}\b|{GENERIC}|well done|done (?:with)?in\b", text):
        shapes.append(rf"(?:{_FRAGMENT}){_VERB}")
    for match in (each for shape in shapes for each in re.finditer(shape, text)):
        has_verb = "verb" in match.re.groupindex
        if has_verb and re.match(_HARMLESS_VERB, text[match.start("verb") :]):
            continue
        if not re.search(_NON_ASSERTIVE, text[: match.start("verb" if has_verb else 0)]):
            return match
    return None


def _classify_claim(match: re.Match[str], verb: str, constraint: "TimeConstraint | None") -> ClaimKind:
    """Return the kind of the claim `match`, from its `verb`, then its other words, then whether it names a time."""
    text = match.string
    if not constraint and re.search(
        r"(?:^|\b(?:you are|(?:it|that|everything) is) )(?:all )?(?:set|good to go)$", text
    ):
        return ClaimKind.NOTHING_PENDING
    kinds = (
        kind
        for words in (verb.replace("confirmed", ""), text)
        for kind, pattern in _KINDS.items()
        if re.search(rf"\b(?:{pattern})", words)
    )
    is_state = match.re.pattern in (*_STATE_SHAPES, _APPOINTMENT, _BARE_APPOINTMENT) or verb == "confirmed"
    implies_booking = constraint or (not verb and re.search(r"\b(?:you are|(?:have|see) you)\b", text))
    kind = next(kinds, ClaimKind.BOOKING_CHANGED if implies_booking else ClaimKind.COMPLETED)
    if kind is not ClaimKind.BOOKING_CHANGED:
        return kind
    if re.match(r"remov|delet|releas|clear|dropp|freed|gone", verb) or re.search(r"\b(?:off|no longer)\b", text):
        return ClaimKind.CANCELLED
    if re.match(r"$|book|schedul|reserv|confirm|pencil|secur|held|lock|expect|set|got|put", verb):
        return ClaimKind.BOOKING_EXISTS if is_state or verb == "got" else kind
    # A booking at the named time supports a move to it, but not an unknown verb: "I've nixed Tuesday at 2".
    return kind if not constraint or re.match(r"re(?:sch|b)|mov|chang|switch", verb) else ClaimKind.COMPLETED


def _parse_named_time(text: str, context: LanguageContext) -> "TimeConstraint | None":
    text = re.sub(r"^.*moved(?= to )|\bfrom .{1,40}?(?= to )|,? (?:instead of|rather than) .*", "", text)
    if not re.search(rf"\b{TIME}|\bnext week", text):
        return None
    # The grammar is slow to load, and most replies name no time.
    from turnline.language.en.time_parser import parse_time_constraint

    return parse_time_constraint(re.sub(rf"\b(?:to|for) (?=\d|{DAY})", "at ", text), context)
