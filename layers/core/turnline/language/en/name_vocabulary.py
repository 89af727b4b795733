"""The word lists that distinguish a name from other words."""

from turnline.language.en.spelling import WEEKDAYS
from turnline.language.grammar import split_words

NON_NAME_WORDS = frozenset(WEEKDAYS) | frozenset(
    """
    i me my mine we us our you your yours it its this that these those they them their him his her she who whom whose
    what when where why how which there here the a and or but if because for to of in on at by with without from about
    as than then not no none nothing nobody never yes ok alright sure maybe please thanks thank sorry hi bye um oh wow
    lol haha omg idk wtf huh ugh is am are was were be been being does did have has had can could would should shall
    must might want wanted need needs like prefer rather know think guess tell say said give get got go going come
    coming make take let see look looking call calling text texting message email phone number name ask asking help talk
    speak chat wait hold stop start end quit cancel change move reschedule book booking booked schedule confirm skip
    pass repeat forget mind appointment consultation consult price prices pricing cost costs much many question
    questions info information details hours open closed location address insurance refund payment treatment treatments
    service services someone somebody anyone anybody person human agent representative staff manager operator bot robot
    real today tomorrow tonight yesterday morning afternoon evening noon night week weekend month time times next last
    later earlier soon asap now any some all anything something everything whatever whenever again already still just
    only also too very really actually available busy free interested good great fine perfect cool nice awesome bad
    wrong right correct ready done back new late early sick pregnant allergic confused curious worried nervous glad
    afraid unsure able unable out up down off away home over under after before same other another different more less
    private secret anonymous unknown test testing works work sounds urgent emergency pain hurts hurt bleeding
    unsubscribe menu options first second third one spelled spelt misspelled removal repair cleaning checkup exam quote
    estimate deposit discount directions parking hair skin teeth tooth american canadian mexican british english spanish
    male female married single retired fuck shit damn hola gracias bonjour merci quiero cita que por como cuanto quien
    entiendo buenos buenas dias tardes pas sais je ne oui pourquoi nao obrigado obrigada brb lmao dunno gotcha meh yikes
    oops whoa dude bro girl buddy pardon excuse seriously sweet thing stuff decline refuse spam scam fake joke joking
    kidding sec moment minute hang try customer business browsing driving forgot hurry tired spots rash scars peel
    problem issue hmm nope both either neither each every else until absolutely definitely certainly exactly probably
    honestly anyway understood noted agreed depends congrats well listen looks seems feels keeps makes broke broken
    enough said told says whichever earliest soonest mornings afternoons evenings weekdays weekends fortnight lunch
    february september october november december whos wheres smh tbh np yw nm ikr btw tho wat wut google facebook
    instagram yelp para hoy manana lunes martes miercoles jueves viernes semana tarde claro vale cuando donde necesito
    tengo puedo llamo nombre una pour demain bien amanha sound
    myself yourself himself herself itself ourselves themselves themself hbu wyd loser bruh ofc idc nunya noneya
    idiot moron jewish catholic hindu buddhist atheist
    retriever terrier spaniel poodle bulldog pitbull dachshund goldendoodle labradoodle schnauzer pomeranian corgi
    yorkie siamese
    """.split()  # noqa: SIM905
)
"""Words that occur in no name. This is a denylist because an allowlist would reject most of the world's names."""

COMMON_WORDS = frozenset(
    """
    abandon above absolutely accident accidentally account accurate across act add address adult affirmative afford
    afterwards against agent agree alert alone along alright alternative although altogether amazing amount angry annoy
    answer anymore anytime apart apologise apologize appear apply approve aren arrange arrival arrive asap assist
    assistant assume attachment attend automated avoid aware awful awkward baby bank become begin behind believe below
    beside bet between beyond big bill birth birthday bleed block born boss bot bottom box boy boyfriend break breakfast
    breathe brief brilliant broken bst bug business busy bye calendar call campaign cancel car card care case cash catch
    cause cdt cease cell central certain change charge chat cheap child children choice choose city clash class clear
    click clock close closest coast code coffee cold colleague comfortable comment communication company complain
    complaint complete concern confirm conflict confuse connect consent consult consultation contact continue convenient
    conversation correct cost couldn count couple course cover credit cst customer cut dad daily damage damn darn
    database date daughter daylight deal decide decline delay delete deliver delivery depend describe desist desk didn
    different difficult dinner direct disable disappoint discontinue discuss dislike disturb doable dob doctor doesn
    dollar don door dot double doubt down dr drive drop due earlier earliest early easier easiest eastern easy eat edt
    effect eight eighteen eighth eighty eleven eliminate email emergency end endless enjoy enough enter entire erase
    error especially est etc event everybody everyone everything everywhere exact example excellent except excite excuse
    exist expect expensive experience extra fab face fact fail fair fall false family fancy fantastic far fast father
    fault favor favour fee felt female fifteen fifth fifty figure fill final finish fit five fix flat flexible follow
    food forever forget forgot forgotten form forth forty forward found four fourteen fourth free frustrate full fun
    further future gave gift girl girlfriend given glad gmt gone goodness gosh gotta grandma grandpa group grow hadn
    half halt hand handle hang harass hard hasn hate haven head held hire history hit hold holiday home hour house
    however huge human hundred hurry hurt ideal ignore ill image imagine immediately important impossible include
    inconvenience incorrect indeed inside instead insurance interest ish isn issue job join joke junk kid knew known
    lady language large late latest lead learn leave left life lift light line link list listen live ll local location
    lock long longer lose lost loud low luck lunch mail main male man manage manager marketing match matter max mdt
    meant meet meeting member men menu mess message met midafternoon middle midmorning midnight midweek minute miss
    mistake mistaken mobile modify money month mother mountain move mr mrs ms mst mute mx name nd near nearest nearly
    necessary negative neighbor neighbour nevermind news night nine nineteen ninety ninth nobody none nonsense noon
    noonish note nothing notice notification nowhere number obviously oclock odd office old online oops open operator
    opt optout order original otherwise outside own owner pacific pack package paid paper parcel pardon parent park part
    particular party pass past pause pay payment pdt pencil permission personal pester phone photo pick picture piece
    plus pm point poor post postpone prefer preferably preference prepare present press previous price prior private
    problem proceed process promise promotion proper pst pull push quarter quiet quit ran rate rd re reach react read
    real reason rebook receipt receive recent receptionist record refrain refund regular remember remind reminder remove
    rep repeat replace reply report representative request require reschedule rescind resend reserve respond response
    rest restart resubscribe result resume return review revoke rid ride ring robot room rude run sad safe sale same sat
    save scam schedule school scratch search seat sec second select sent separate serious set settle seven seventeen
    seventh seventy several share sharp shift ship shoot shop short shot shouldn shut sick side sign similar simple
    since single sir sit site situation six sixteen sixth sixty size skip sleep slightly slot slow small sms son sooner
    soonest spam speak special specific spell spend splendid spoke spot spouse squeeze st staff stand standard state
    status stay step stick stop stopall store story straight strange street strike stuck subscribe subscription sudden
    suit suitable summer sun superb support surprise swap sweet swing switch system taken team ten tenth terminate
    terrible terrific test text th third thirteen thirty thousand three thurs ticket tight tire together took top touch
    tough town track traffic train transfer travel tricky trip trouble true trust turn twelve twenty twice two ugh
    unable unavailable unclear unfortunately unhappy unknown unless unstop unsub unsubscribe unsure until upcoming
    update upset urgent useful useless utc vacation ve video visit voice wait wake walk warm wasn waste watch water wear
    weather website wedding welcome weren whatever whenever wherever whichever whoever whole wide window winter withdraw
    within woman women won wonderful word world worse worst worth wouldn write written wrong wrote year yesterday young
    zero zone
    """.split()  # noqa: SIM905
)
"""In addition to the search vocabulary. It excludes places, and words for health, religion, origin and occupation."""

WORDS_USED_AS_NAMES = frozenset(
    """
    will bill mark may june april august rose grace hope faith joy summer autumn winter dawn sun sunny max pat sue rob
    ray art frank grant chase drew don jack nick pearl ruby amber ivy iris lily holly heather violet daisy olive sage
    jade crystal hazel penny miles lane page reed wade rich chip dean earl guy gene cliff young long park price brown
    green white black gray grey king hall hill wood cook day best love case short house west north jan eve ty thu
    mercedes precious destiny charity harmony melody chastity patience blessing prince princess angel lexus portia
    """.split()  # noqa: SIM905
)

_NON_NAME_REPLIES = split_words("""
    si excellent lovely gift check leak ditto sup anon guest placeholder
    wife husband hubby spouse fiance fiancee girlfriend daughter sister brother aunt uncle cousin nephew niece
    student pupil member patient client owner tenant landlord visitor stranger teacher caller maam madam mister
    labrador chihuahua rottweiler doberman
""")
"""Relatives, roles, forms of address and other words that are no name by themselves."""

ORDINARY_WORDS = (COMMON_WORDS | NON_NAME_WORDS | _NON_NAME_REPLIES) - (
    WORDS_USED_AS_NAMES | {"baby", "dot", "ish", "job", "won"}
)
"""A reply that consists only of these words is not a name, though a name may contain one."""
