"""Shared word patterns, and the request, acceptance, rejection and conjunction phrases around a day or time.

The rules match phrases and not single words, because each word of "I have work on Tuesday" is neutral alone.
"""

from turnline.language.en.booking_nouns import GRAMMAR_BOOKING_NOUNS
from turnline.language.en.time_terms import Cue
from turnline.language.grammar import CLAUSE_END, join_alternatives

POSITIVE_ADJECTIVE = join_alternatives(
    "good|great|fine|perfect|ok|alright|excellent|wonderful|awesome|amazing|fantastic|lovely|brilliant|nice|cool",
    "super|fab|terrific|superb|splendid",
)
INTENSIFIER = "((just|really|very|so|all|absolutely|totally|completely|perfectly|exactly|quite|much) )?"
THANKS = "(many )?(thanks|thank you)( (so|very) much| a lot| again)?|(i |much )?appreciated?( it| that)?"
GREETING = "hi( there| again)?|good (morning|afternoon|evening|day)"
FAREWELL = "(good )?bye|good night|have a (good|great|nice|lovely) (day|one|evening|night|weekend)|take care"
SMILE = "[🙂😊😀😃😄😁☺🙏❤♥💕🥰🤗🎉✨]"
BOOKING = join_alternatives(*GRAMMAR_BOOKING_NOUNS)
# "Maybe later" postpones the booking; it does not ask for a later hour.
NOT_NOW = join_alternatives(
    "not (, )?(right |just )?(now|yet|at (this|the) (time|moment)|this moment)",
    f"(maybe|may be|perhaps|probably|possibly) (later( on)?|some other time|another time){CLAUSE_END}",
)

_FOR_ME = "( (for|with) (me|us|you|my schedule)| on my end)?"
_A_BOOKING = (
    "((an?|the|my|that|this|any) )?((free|open|available) )?"
    f"({BOOKING}s?( time| date| slot)?|times?( slot)?|date|openings?|availability)"
)
_IT = f"({_A_BOOKING}|it|that|this|me|us|one(?! ([ap]m|oclock|in the) )|(something|anything)( else)?)"
_DO = join_alternatives(
    "(book(ing)?|schedul(e|ing)|reserve|mak(e|ing)|arrange|set|fix|get|put|pencil|fit|squeeze|give|find"
    f"|sign)( me(?= an? ))?( {_IT})?"
    "( (up|in|down|there))?",
    f"(change|move|switch|reschedule|push|shift)( {_IT})? (to|for)",
    "(do|try( again)?|take|say|pick|choose|go with|(go|shoot|aim|plan) for)( it| that)?",
    "(come by|(come|go)( in| there)?(?! ahead))|(stop|drop|swing) (by|in)|be (there|seen)|visit|meet|check( for)?"
    "|go ahead( and)?(?! [,.!] )",
)
_MAYBE = "((please|maybe|just|possibly|actually|really|still|also|only|probably|much) )?"
_WANT = "(like|love|want(ed)?|need|prefer|wish|rather|hope|hoping( for)?|thinking( of| about)?|looking( for)?)"
_WILL = "(would|will|should|could|might|may)"
_SUITABLE = INTENSIFIER + join_alternatives(
    POSITIVE_ADJECTIVE,
    "(the )?(better|best|ideal|easiest)( day| time)?|easier|convenient|preferred|preferable|possible|doable",
    "available|free|(wide )?open|right",
)
_TRAILING_BOUND_END = "(?= [,.!?;] | $| (on|is|works|would|please|with) )"

_REQUEST = join_alternatives(
    f"(how|what) about|how (is|does)|(can|could) (it|that) be|(would it be|is it) (possible|ok)( to {_DO})?",
    f"(can|could|may|shall|would|will) (i|we|you|she|he|they) {_MAYBE}((see|check) if|(be able to )?{_DO}|have|see"
    "|talk|speak|call( me)?)",
    f"((i|we) )?{_MAYBE}((would|will|was|am) )?{_MAYBE}{_WANT}( to ({_DO}|have|see|talk to)"
    f"| (for )?{_IT}( to be)?( (booked|scheduled|moved to|changed to))?| do| come)?",
    "the (only|best) (time|day) (i can do|for me) is",
    f"((i|we) (can|could|will|would)|let (us|me)|(i am )?going to) {_MAYBE}({_DO}|have(?! to ))"
    f"|(see|check( to see)?|tell me) if( you can)?|try (to|and) (see if|{_DO})",
    f"(?!(do|go(?! ahead)|take|come|be|say) ){_DO}|do it|go with|(you can )?call me|i meant?|see you",
    "(is there|are there|(do|would) (you|they) have|does (she|he) have|have(?= any)|(have )?you got|got(?= any)"
    "|(you|they) have"
    f"|there (is|are))( {_IT}| any)?",
    f"(i am|we are|are (you|they)|is (she|he)|i (will|would|should) be) {_MAYBE}(free|available|flexible"
    f"|({POSITIVE_ADJECTIVE}|happy) (with|for))"
    "|is it (available|free)|what ?ever( (is|you have)( available| open| free)?)?",
    "what (is (available|open|free)|(times? )?do you have|times are (available|open|free))",
    f"(it|{_A_BOOKING}) (should|has to|needs to) be|(anything|something)( else)?",
    "any (chance( of)?|openings?|availability|slots?|appointment)",
)
_ACCEPTANCE = join_alternatives(
    f"((that|it|this|which) )?({_WILL} {_MAYBE}(be {_SUITABLE}|work( out)?|suit( me)?|do)|works|suits( me)?"
    f"|(is|are|sounds?|looks?|seems) {_SUITABLE})( {INTENSIFIER}({POSITIVE_ADJECTIVE}|well|better|best))?{_FOR_ME}"
    f"( too| as well)?",
    f"(does|would|will) (that|it|this) (work|suit){_FOR_ME}{CLAUSE_END}"
    f"|(is that|would that be) {_SUITABLE}{CLAUSE_END}",
    f"(is|would be) (an?|the) {_SUITABLE} (time|day|date){_FOR_ME}|is (my (first choice|preference)|what i want)"
    f"|be {_SUITABLE}{CLAUSE_END}",
    "sounds like a plan",
    f"(it is|sound){CLAUSE_END}|(?<!at )(?<!i )work(?= (for|better|best|[,.!?]) | $)( better| best)?{_FOR_ME}",
)
_FILLER = join_alternatives(
    f"{THANKS}|{GREETING}|{FAREWELL}|{SMILE}|[👍👌~:]|please( do{CLAUSE_END})?|(i am )?(so )?sorry( about that)?",
    "yes|sure|oh|um|oops|wow|well|so|then|actually|after all|in that case|again|darn|still|sweet|most likely",
    "any(?= (morning|afternoon|evening) )|(?<!is )(?<!are )there(?! (is|are) )",
    f"if (there is|there are|you have)( {_IT})?( (available|open|free|then))?|if (i|we) (can|could|may){CLAUSE_END}",
    f"if (that is |it is |at all )?(possible|available|ok|free|open)|if (you|we|they) (can|could|have( {_IT})?)",
    r"((?<=\wday )|(?<=[ap]m )|(?<=\d ))one|if (she|he) is (free|available)",
    "if (that|it) works|i (think|guess)|maybe|perhaps|possibly|preferably|ideally|hopefully|probably|instead",
    f"just|only|sharp|exactly|{_SUITABLE}|for (me|us)|(an?|the) {BOOKING}|slot|appointment|some time",
    "around|about|like|at|on|in|for|with|during|the|of|an?|(is|does|would|will|do|are)(?! (it|that|this|you|i) )",
)

AMBIGUOUS_RULES: list[tuple[str, Cue]] = [
    # "By 3" is a deadline to some people, and to others means at 3.
    ("by", Cue.BY),
    (
        "(i have( got)?|(i )?got) (work|school|class|plans|something( else)?|a (meeting|conflict|shift)|to work)"
        "|(he|she|my [a-z]+) has(?! (an? )?(appointment|opening|time|availability) )( an?)? [a-z]+"
        "|i (do |need to )?work|i am (out(?! of town)|traveling|travelling)|i doubt|(i )?wish (i|we|you)|if only",
        Cue.CANNOT,
    ),
    (
        f"is (hard|tough|tricky|difficult|full|a problem){_FOR_ME}|is when i(?! (want|can|would|am free) )",
        Cue.UNACCEPTABLE,
    ),
]
"""Phrases that affect the parsed constraint, but make it not `sure`."""

NEW_CLAUSE_RULES: list[tuple[str, Cue]] = [
    ("and (not|no|nothing) (before|until(?! after )|earlier than|sooner than)", Cue.FROM),
    ("and (not|no|nothing) (after|later than|past)", Cue.BY),
    ("and (only|just|preferably|ideally)|only(?= (after|before|between) )", Cue.FILLER),
]
"""Phrases that also end the scope of a rejection: "not Tuesday and only after 3"."""

RULES: list[tuple[str, Cue]] = [
    (
        f"{NOT_NOW}|(at|for|from) work|not (so |really )?(sure|only|just|exactly|ideally)|(?<!for )the {BOOKING} is"
        f"|is the {BOOKING}|yes (, )?like|give me \\d\\d?{CLAUSE_END}"
        f"|(i have( got)?|(i )?got) an? {BOOKING}"
        # In "a trim not a color on Friday" the negation ends with its noun.
        f"|not (an?|the) (?!{_SUITABLE} |(fan|chance|hope|possibility|option|time|day|week|next|last|first|same) )"
        "(?![a-z]*(day|morning|noon|evening|night|end|early|late)[a-z]{0,2} )[a-z]+(?! (of|one|person) )"
        # "I'll book tomorrow" may say when the booking will be made.
        f"|i will (book|do it|try|check|schedule)( it| again)? (tomorrow|tonight|today|next week){CLAUSE_END}",
        Cue.UNKNOWN,
    ),
    # Bounds
    (f"(((i|we) )?can not( {_DO})?( anything)?|not|nothing) until after", Cue.AFTER),
    (f"((i|we) )?can not( {_DO})?( anything)? until", Cue.FROM),
    ("(not|no|nothing) (before|until|earlier than|sooner than)|starting( from| at| on)?|from", Cue.FROM),
    ("(not|no|nothing) (after|later than|past)", Cue.BY),
    (f"(or|and) (later|after|up){_TRAILING_BOUND_END}|on ?wards?|\\+(?! \\d)|at the earliest", Cue.OR_LATER),
    (f"or (earlier|before|sooner){_TRAILING_BOUND_END}|at the latest", Cue.OR_EARLIER),
    ("after|later than|past", Cue.AFTER),
    ("before|earlier than|prior to", Cue.BEFORE),
    ("until|through|up (to|until)", Cue.UNTIL),
    ("between", Cue.BETWEEN),
    # Rejections
    (
        f"(that|it|this)( time| one)? ((does|will|would) not work{_FOR_ME}"
        f"|is (not|no) ({POSITIVE_ADJECTIVE}|right|correct)|is wrong)"
        f"|(i )?(have )?changed? my mind|on second thoughts?|never mind|negative|wait(?! (until|for) )"
        f"|(i )?can not (do|make) (that|it){CLAUSE_END}|(that is |it is )too (early|late|soon)|scratch that"
        f"|((i (would like|need|want)( to)?|let us) )?((try |pick )?(another|a different) (time|day|date)"
        f"|change (the (time|day|date)|that|it)){CLAUSE_END}",
        Cue.NO,
    ),
    (
        f"((does|do|will|would) not|never) (really )?(work|suit)s?( me)?{_FOR_ME}"
        f"|(is|are) (not|no) {_SUITABLE}{_FOR_ME}|not {_SUITABLE}{_FOR_ME}{CLAUSE_END}|no good{_FOR_ME}"
        f"|(is|are) (bad|out|impossible|too (early|late|soon)){_FOR_ME}",
        Cue.UNACCEPTABLE,
    ),
    (
        f"((i|we) )?((can|could) not|do not want( to)?|would rather not|will not be able to)( {_DO})?( anything)?"
        "|(i am |we are )?(busy|unavailable|not (free|available))|i am (away|working|out of town)|i do not think",
        Cue.CANNOT,
    ),
    (
        "(anything|anyone|anybody) (but|except)|except( for)?|other than|never(?= (on|[a-z]+days?) )"
        "|((?<=any day )|(?<=every day )|(?<=any weekday )|(?<=any time )|(?<=any morning )|(?<=any afternoon ))"
        "but(?! not )"
        "|instead of|rather than|apart from|neither|(just )?not"
        "|no(?= ([a-z]+days|mornings|afternoons|evenings|weekends) )",
        Cue.NOT,
    ),
    ("no", Cue.NO),
    ("((it )?does not matter|i do not (mind|care)) (what time|when)", Cue.FILLER),
    ("(is|are|do|does|will|would) not", Cue.UNKNOWN),
    # Requests
    (_ACCEPTANCE, Cue.ACCEPTABLE),
    (_REQUEST, Cue.REQUEST),
    # Conjunctions and punctuation
    (f"or so|or something|either(?!{CLAUSE_END})", Cue.FILLER),
    ("or( else)?|nor|/|otherwise|if not|failing that", Cue.OR),
    ("and|also", Cue.AND),
    ("to", Cue.TO),
    ("-", Cue.DASH),
    (",", Cue.COMMA),
    (r"[.!?;]|\.\.+|but|though", Cue.SENTENCE_END),
    (_FILLER, Cue.FILLER),
]
