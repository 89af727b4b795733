"""The grammar of affirmative, negative and hesitant phrases."""

from enum import Enum, auto

from turnline.language.en.lexicon import (
    BOOKING,
    FAREWELL,
    GREETING,
    INTENSIFIER,
    NOT_NOW,
    POSITIVE_ADJECTIVE,
    SMILE,
    THANKS,
)
from turnline.language.grammar import CLAUSE_END, Grammar, join_alternatives


class PhraseType(Enum):
    YES = auto()
    APPROVAL = auto()
    """Approves the proposal: "that works"."""
    WEAK_YES = auto()
    """Supports a yes, but alone may be a polite refusal: "that's okay"."""
    NO = auto()
    OBJECTION = auto()
    """Rejects the appointment, which is a no to booking it but not to cancelling it: "I can't make it"."""
    BOOK = auto()
    MOVE = auto()
    CANCEL = auto()
    KEEP = auto()
    DO_NOT = auto()
    POLITE = auto()
    FAREWELL = auto()
    PREPOSITION = auto()
    VALUE = auto()
    """A day, a time or a representative."""
    HESITATION = auto()
    UNKNOWN = auto()


_IT = f"((the|my|that|this) {BOOKING}|(that|this|the) (one|time)|it|that|this)"
_THAT = (
    f"(((that|this|the|those|these|all the) ({BOOKING}|(day|date) and time|time|date|day|one|information|info|details)"
    "|all( of)? (that|it)|that|this|it|they|those|everything|all)( all)? )"
)
_RIGHT = f"{INTENSIFIER}({POSITIVE_ADJECTIVE}|correct|right|ideal|accurate|acceptable|confirmed|spot on|about right)"
_PLEASE = "((you (can|may)|i would (like|love)( you)? to|i want( you)? to|let us|go (ahead|on) and|just) )?"
_FOR_ME = "( (for|with|to|by) (me|us|my schedule))?( too| as well)?"

_HESITATION = join_alternatives(
    r"yes right(?= [.!] | $)|\.\.+(?= $)|um|wait|hold on|hang on|maybe|i (guess|think|suppose)( so)?|not( so)? sure"
    r"|not",
    # Praise that is as often sarcasm, and a truncated request.
    f"(oh|just) (great|wonderful|fantastic|perfect|brilliant|lovely|sure){CLAUSE_END}"
    f"(?! [,.!] (yes|book|please|thank))",
    r"^would be|^(that is (?=nice))?(nice|sweet|right)(?= (\. )?$)|(?<=ok )will do|(?<=sure [,.] )right",
    # "Fine thanks" and "good thanks" also decline.
    "^(fine|good)(?= (, )?thank)",
    f"please (correct|confirm){CLAUSE_END}",
)
_WEAK_YES = join_alternatives(
    "no (problem|worries)|why not|(that|it) is (ok|alright)(?! (for|with|by) )|it is fine(?! (for|with|by) )",
    "all (good|set)",
)
_ACKNOWLEDGEMENT = join_alternatives(
    "that is (it|the one)|(that|this) one|got it|please",
    "(thanks|thank you) (a lot |so much )?for (your|the) help|(?<=ok )dok(ie|ey)",
)
_CLOSING = join_alternatives(
    FAREWELL, "see you( soon)?|(talk|speak)( to you)? soon|that is all( i need(ed)?)?( for now)?|nothing else"
)
_OBJECTION = join_alternatives(
    f"{_THAT}?((does|will|would) not work|(is )?(not|no) {_RIGHT}){_FOR_ME}",
    f"{_THAT}?(is )?not a {_RIGHT} (time|day){_FOR_ME}",
    f"(i )?can not( (do|make) {_IT})?|(i )?do not (want|need) {_IT}{CLAUSE_END}",
    f"{_THAT}?((is )?too (early|late|soon)|does not suit me){_FOR_ME}|i am (busy|not (free|available))( then)?",
    "((i (need|want|would like)|(let me |let us )?(pick|choose|try)) )?(another|(a )?different) (time|day|one)",
)
_NO = join_alternatives(
    f"{NOT_NOW}|no( way| need)?|n|negative|[👎❌🚫]|(absolutely|definitely|certainly|of course|please) not",
    "never mind|forget (it|that)|not (really|that( one| time| day)?)|(i )?(have )?changed my mind|i do not think so",
    "(i will )?pass|(unfortunately|(i am )?afraid) not|(i )?do not want to book"
    "|((?<=no )|(?<=no , )|(?<=no thanks , ))i am good",
    f"{_THAT}?(is )?(wrong|incorrect)|i would rather not|(i )?do not( do {_IT}| want to)?{CLAUSE_END}",
)
_BOOK = join_alternatives(
    f"{_PLEASE}((book|schedule|reserve)( {_IT}| me)?( in)?|(confirm|make) (the|my) {BOOKING}){_FOR_ME}",
    f"{_PLEASE}(lock (it|that|me) in|(sign|set) (me|it) up|(put|pencil|count) me (down|in))",
    f"i will (take {_IT}|be there)|(i will )?((see|talk to) you (then|there)|(talk|speak) then)|looking forward to it"
    "|(i )?can not wait|(good|ready) to go",
    f"i can (do|make) {_IT}|i am (free|available) then|i am in{CLAUSE_END}",
)
_YES = join_alternatives(
    f"(yes|indeed)( [,.!])? ((it|that) (is|does|will|would)( it)?|i (do|would|am)){CLAUSE_END}|yes|y"
    "|(i am |for )?sure( thing)?",
    "absolutely|definitely|certainly|of course|indeed|affirmative|you bet|[✅✔☑]",
    "(i )?(confirm(ed)?( it| that| this| all)?|agreed?|accept|approved?)|please do(?! not )( so| it| that)?",
    f"{_PLEASE}(do (it|that|this)|(go ahead|proceed( further)?)( with {_IT})?|go (for it|with that))",
)
_APPROVAL = join_alternatives(
    f"{_THAT}?((would|will|should) (be {_RIGHT}|work|do)|works|suits me)( out)?"
    f"( {INTENSIFIER}({POSITIVE_ADJECTIVE}|well|perfectly|nicely))?{_FOR_ME}",
    f"({_THAT}|(?<=[a-z0-9] )|(?!is |are ))(is|are|sounds?|looks?"
    f"|seems?) {_RIGHT}(?! now ){_FOR_ME}( to (go|proceed))?",
    f"{_THAT}?(?!good (morning|afternoon|evening|day|night|bye) |right [a-z]|is ){_RIGHT}{_FOR_ME}",
    f"(you are|(you )?got (it|that)|you have( got)? (it|that)) {INTENSIFIER}(right|correct)|you got it|exactly|deal"
    f"|sweet",
    "[👍👌💯]",
    "sounds like a plan|(that|it) is the (right|correct) (time|day|one)"
    f"|(that|it) is {INTENSIFIER}what i (want|wanted|need|would like|asked for)",
    f"i would (like|love) (that|it)|i am ({POSITIVE_ADJECTIVE}|happy) with {_IT}",
)

CONFIRMATION_GRAMMAR = Grammar(
    [
        (_WEAK_YES, PhraseType.WEAK_YES),
        (_BOOK, PhraseType.BOOK),
        (_OBJECTION, PhraseType.OBJECTION),
        (_NO, PhraseType.NO),
        (_HESITATION, PhraseType.HESITATION),
        ("(i )?do not( want( you)? to)?", PhraseType.DO_NOT),
        (f"{_PLEASE}(move|reschedule|((?<=yes )|(?<=yes , ))(change|switch))( {_IT})?{_FOR_ME}", PhraseType.MOVE),
        (f"{_PLEASE}cancel( {_IT})?{_FOR_ME}", PhraseType.CANCEL),
        (f"(i will )?{_PLEASE}(keep|leave) {_IT}( as( it)? is)?", PhraseType.KEEP),
        (f"(?!confirmed |absolutely [,.!]){_APPROVAL}", PhraseType.APPROVAL),
        (_YES, PhraseType.YES),
        (_ACKNOWLEDGEMENT, PhraseType.WEAK_YES),
        (_CLOSING, PhraseType.FAREWELL),
        (
            rf"{THANKS}|{GREETING}|{SMILE}|sorry(?= [a-z,])|(?<=no )sorry|(?<=no , )sorry|unfortunately|oh"
            r"|and(?= [a-z])|then|now|sir|maa?m|[,.!;-]|\.\.+",
            PhraseType.POLITE,
        ),
        ("(at|on|for|with|to|in the|the)(?= [a-z0-9])", PhraseType.PREPOSITION),
    ]
)
