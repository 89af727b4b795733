"""The English word lists for search. None is specific to one industry."""

from turnline.language.grammar import split_words
from turnline.language.retrieval_rules import FactType

STOP_WORDS = split_words("""
    a about again all also am an and any anybody anyone anything are arent as at be because been being both but by
    can cannot cant could couldnt did didnt do does doesnt doing done dont each either else even ever every for from
    had hadnt has hasnt have havent having he her here hers him his how i id if im in into is isnt it its itself ive
    just may me might mine much must my myself neither no nor not of on onto or our ours shall she should shouldnt so
    some somebody someone something such than that thats the their theirs them then there theres these they this those
    though to too up upon us very was wasnt we were werent what whats when whens where wheres whether which while who
    whom whose why will with wont would wouldnt yet you your youre yours yourself hows
    ah btw cheers haha hello hey hi hiya hmm lol nope oh ok okay please pls plz thank thanks thx u ur r um wow yeah yep
    yes yall ya rn tho
""")

FILLER = split_words("""
    able actually advance advice afraid afternoon after ago ahead already always another anyway anywhere apologies
    appointment appreciate approximately around ask available availability away awesome back bad badly basically before
    best better bit book bother bring buy came carry chance check come consider cool curious current currently day dear
    decent definitely detail during evening exactly explain feel few find fine first folks friend generally get give go
    going gonna good got great guess guy happen happy hear heard help honestly hope husband idea info information
    interested item keep kind kinda know last later least less let like likely little look lot love lovely made make
    many maybe mean mention mind moment more morning most mum mom need nervous never new next nice normal normally now
    off offer often once one only option other out over partner people per perfect perhaps person place plan policy
    possible possibly pretty probably product provide purchase put question quick quickly quite rather ready really
    recommend regarding right roughly said saw say scared see seem seen sell send service session show sister brother
    someday soon sorry sort sound start still stock stuff suggest super suppose sure take talk tell thing think thought
    through time today told tomorrow tonight total treatment try type typical typically understand use usual usually
    wanna want way week well went wife wish without wonder work worried worry
    full complete average ballpark wait hold
    trip visit callout program package job run charge come regular basic standard simple tho yall
    under accept monday tuesday wednesday thursday friday saturday sunday weekday weekend
""")
"""Optional query words. They raise the score of a passage that has them, and are never required."""

MODIFIER_FILLER = split_words("back day evening morning weekend super little mom partner friend trip")

POSSESSIVES = split_words("my our his her their")

_YOU = "(?:you|u|yall|ya|y'all|you guys)"
QUESTION_PATTERNS = {
    FactType.PRICE: r"how (?:much(?! (?:time|notice|longer)\b| (?:\w+ ){0,5}(?:weigh|hurt|hold)s?\b)|expensive|pricey)"
    rf"|{_YOU} charge|(?:your|ur|hourly|the) rates?|\w+ (?:price|cost)(?= (?:for|of|on) (?!me|my|us))"
    r"|(?:the|my) total"
    r"|(?:price|cost|fee|upcharge|surcharge)s?|pricing|(?<=\w )charges?$"
    r"|the damage|go(?:ing|es)? for$|^what(?:'?s| does| would)(?= .+ run$)|(?:run|set) (?:me|us)(?: back)?"
    r"|what (?:am|are|do|will|would) (?:i|we) (?:be )?pay(?:ing)?|(?:i|we) (?:be |get )?charged",
    FactType.DURATION: r"how long|how much time|how many (?:minutes|hours|days|weeks)",
    FactType.STOCK: r"(?:in|out of) stock|sold out",
    FactType.HOURS: rf"(?<!\d )(?<!after )hours|(?:{_YOU}|still|it|shop|store|office) (?:\w+ )?(?:open|closed?)|^open"
    r"|(?:what time|when) does(?= (?:\w+ ){1,3}(?:open|close)\b)",
    FactType.ADDRESS: rf"where(?:'?s| is| are| r)?(?: exactly)? {_YOU}(?: (?:are|r|at|based|located))*(?=\W*$)"
    r"|(?<!email )(?<!my )address|located|location|whereabouts",
    FactType.PHONE: r"(?:phone|contact|your) number",
    FactType.OFFER: rf"(?:do )?{_YOU} (?:also |still )?(?:do|sell|offer|carry|stock|provide|teach)(?= \w)"
    rf"|do {_YOU} have",
}
"""The phrases by which a question asks for a kind of fact."""

PASSAGE_PATTERNS = {
    FactType.PRICE: r"[$€£¥₹] ?\d|\d ?(?:[$€£]|(?:usd|eur|gbp|dollars|euros)\b)"
    r"|\b(?:(?:is|are|for) free|free of|(?:price|cost|fee|charge|rate)s?|charged|pricing|how much)\b",
    FactType.DURATION: r"(?:\d|\b(?:an?|one|two|three|four|five|six|seven|eight|ten|few))[ -]?(?:business |working )?"
    r"(?:min(?:ute)?|h(?:ou)?r|day|week|month|year)s?\b|\b(?:duration|how long|lifetime)\b",
    FactType.STOCK: r"\b(?:stock|sold out|availability|inventory|quantity|qty)\b",
    FactType.HOURS: r"\d ?(?:am|pm|:\d\d) ?(?:-|to|until) ?\d|\b(?:opening|business|our|office) hours\b|^hours\b"
    r"|\b(?:are|is) (?:open|closed)\b|\byou open\b",
    FactType.ADDRESS: r"\b\d+ (?:\w+\.? ){1,3}(?:street|st|avenue|ave|road|rd|lane|ln|boulevard|blvd|drive|dr|way)\b"
    r"|\b(?:find us|where (?:we are|are you)|address(?:es)?|located|location)\b",
    FactType.PHONE: r"\d{3}\)?[ -]\d{3}[ -]\d{4}\b|\+\d{8}|\bphone number\b",
    FactType.OFFER: r"",
}
"""The patterns by which a passage states a kind of fact."""
