"""Patterns for natural-language opt-out requests, in the notation of `grammar`.

Most have one structure: a verb of stopping or refusal, optional modifiers, and a reference to our messages.
"""

from turnline.language.grammar import CLAUSE_END, join_alternatives

CONTACT_VERB = "(text|message|contact|sms|spam|harass|pester|write( to)?|reach out( to)?)"
CONTACT_GERUND = join_alternatives(
    "texting|messaging|contacting|spamming|bothering|harassing|bugging|pestering|annoying(?= me)|writing( to)?",
    "reaching out( to)?|blowing up",
)
MESSAGES = join_alternatives(
    "texts?|messages?|sms|spam|communications?|correspondence|contact(?! (lens|with (?!me|this)))|notifications",
    "reminders|promotions|promos|offers|marketing|ads|alerts|updates|solicitations?",
)
RECIPIENT = "(me|us|(this|my|our) (phone |cell )?(number|#)|(this|my) (phone|cell))"
STOP = "(stop|stopp|stpo|sotp|stp|stip|syop|srop|stop ?all|unsub|quit|revoke)"

_CLAUSE_START = "(^|(?<=[,.] )|(?<=and )|(?<=so )|(?<=but ))"
_SENTENCE_END = r"(?= \. | $)"
_MESSAGE_END = r"(?= (\. ){0,5}$)"
_EXPLETIVE = "(damn|dang|stupid|annoying|fucking|fuckin|effing|freaking|bloody|constant|endless)"
_MODIFIER = join_alternatives(
    "to|be|being|get|getting|receive|receiving|send|sending|sent|with|of|from|in|for|me|us|you|your|all|any|every",
    "anymore|the|my|these|those|this|more|further|future|such|other|ever|and|or|calls?(?! send )|calling",
    f"emails?|{_EXPLETIVE}",
    "automated|promotional|sales|junk|spam|marketing|text|sms|appointment(?= reminders?)|reminder|so many|many",
    # Any modifier of our messages, as in "these weekly promo texts".
    "((?<=these )|(?<=those )|(?<=your )|(?<=the )|(?<=me ))(?!(and|but|just|then|so|when|if|until) )"
    "((?!call|send|keep|get|use)[a-z]+ )?(?!by |via |no |only |prefer |keep |send )[a-z]+(?= (texts|messages|sms) )",
    "daily|weekly|monthly|promo|confirmation|unsolicited|unwanted|random|auto",
)
_OBJECT_PRONOUN = "(these|those|them|this|stuff|things|anything( else)?|shit|crap|junk|nonsense|garbage)"
_CONTACT = join_alternatives(
    f"{CONTACT_GERUND}|{CONTACT_VERB} ({RECIPIENT}(?! instead )|any ?more)|(?<!to ){MESSAGES}(?! (me|us) instead )",
    "(?<=to )(texts|messages)",
    "texted|messaged|contacted|bothered|hear(ing)? from you|subscribed|subscription",
    f"((?<=sending )|(?<=receiving )|(?<=receive )|(?<=sending me )){_OBJECT_PRONOUN}"
    f"( {_OBJECT_PRONOUN})?( any ?more| again| please|{CLAUSE_END})",
)
_DEMONSTRATIVE = f"(these( things)?( off| any ?more| please)?|(this|them) any ?more){CLAUSE_END}"
_LIST = (
    "((your|the|this|all|any|all your|whatever) )?((?!wait|cancel|standby)[a-z]+ ){0,2}"
    "(lists?|database|system|contacts|records|campaigns?|service|program|thread)"
)
_STOP_VERB = join_alternatives(
    f"{STOP}( it(?= with))?|end(?! of )|cancel|cease|discontinue|halt|terminate|pause|block|mute|disable|refrain"
    "|enough",
    "no (more|further)|(turn|shut|switch|knock|lay)( it)? off|cut( it)? out|(sick|tired) of"
    "|(done|fed up) with(?! the )",
)
_REFUSAL = join_alternatives(
    "(do not|no longer|never)( really| ever)? (want|wish|need|consent|agree|care for)",
    "(rather|prefer)( that| if)?( you)?( to)? (not|did not|do not|no)|(not|no longer) interested|no need",
    "(did not|never) (ask|asked|sign up|signed up|consent|consented|agree|agreed)(?= (for|to) (these|your|receive|be))",
)
_DO_NOT = join_alternatives(
    "((?<!why )do not|never)( you)?( ever| dare)?|(can|could|would) you (please )?not|please not|(may|must|are to) not"
)
_REMOVE = "(remove|removed|take|taken|delete|deleted|erase|get|drop|exclude|strike)"

_TAKE_OFF = f"({_REMOVE}( {RECIPIENT}| my (name|info|details))?|want) (off|from|out of)( of)?"
_OPT_OUT = "(unsubscribe|unsubscribed|unsubscribing|unsub|unenroll|unlist|opt(ing|ed)? (me )?out|optout)"

_OTHER_CHANNEL_GERUND = "(e ?mailing|mailing|calling|phoning|ringing|faxing)"
_CHANNEL_LIST = f"({_OTHER_CHANNEL_GERUND}( {RECIPIENT})? ([,.] )?((and|or|nor) (\\. or )?)?){{1,4}}"
"""The other channels that precede ours in "stop calling, emailing and texting me"."""
_REPORTED_STOP = (
    "(i|we|already)( (have|had|already|just)){0,3} "
    "(replied|responded|answered|texted|messaged|sent|typed|wrote|written)"
    f"( (you|back|with|already|the word)){{0,3}} {STOP}"
    r"( (already|twice|once|before|again|yesterday|last [a-z]+|to (you|this number)|([a-z]+|\d+) (times|[a-z]+ ago)))"
    "{0,3}(?! [,.] (by|sorry|oops|(but )?(i (meant|did not|want|still want)|(it|that) was)))"
    f"({CLAUSE_END}|(?= (and|but|yet|so|why) ([a-z]+ ){{0,3}}(keep|still(?! want| need)) ))"
)

_ENGLISH = join_alternatives(
    f"({_STOP_VERB}|{_REFUSAL}|{_DO_NOT} keep|why (are you still|do you keep))( (you|with|the|all)){{0,2}} "
    f"{_CHANNEL_LIST}{CONTACT_GERUND}(?! ({RECIPIENT} )?(instead|is|works|would|only) )",
    _REPORTED_STOP,
    f"({_STOP_VERB}|{_REFUSAL}|{_TAKE_OFF}|{_OPT_OUT})( {_MODIFIER}){{0,7}} {_CONTACT}",
    f"({_TAKE_OFF}|{_OPT_OUT} of|(do not|no longer) (want|wish) to be (on|in)) {_LIST}",
    f"{_OPT_OUT}( of (this|these|all|everything)|(?! of ))",
    # Later in a message, "these" may refer to something else, such as symptoms.
    f"(^(i (am |really )?)?({_STOP_VERB}|{_REFUSAL})|{STOP}|cancel|no more|turn(?= these off))"
    f"( {_MODIFIER}){{0,4}} {_DEMONSTRATIVE}",
    f"(if|wish|rather) you (stopped|ceased) ({CONTACT_GERUND}|sending)|(never|did not) g[ai]ve"
    f"( you)? (permission|consent)",
    f"(stop|quit) (sending( {RECIPIENT})?{CLAUSE_END}|calling( {RECIPIENT})?{_SENTENCE_END})"
    f"|(turn|shut|switch) (these|your|the) {MESSAGES} off",
    f"{_DO_NOT} ([a-z]+ ((me )?or|,) ){{0,2}}({CONTACT_VERB}( (or|,) [a-z]+){{0,2}}"
    f"( {RECIPIENT}| again| any ?more| back| here|{CLAUSE_END})"
    f"|(bother|disturb) {RECIPIENT}(?! with )|(reply|respond) to this number)",
    f"{_DO_NOT} send( {_MODIFIER}){{0,5}} ({MESSAGES}|anything|any ?more|{_OBJECT_PRONOUN}( again|{CLAUSE_END})"
    f"|another {MESSAGES})",
    f"{_CLAUSE_START}(please )?no (texts|messages|texting|sms|contact|spam)( please|{CLAUSE_END})",
    "(revoke|withdraw|revoking|withdrawing|rescind)( my| all| any)? (consent|permission)|cease and desist",
    "(cancel|end|stop) my subscription|(do not|no longer) have my (consent|permission)",
    "do not (call|contact|text) list|dnc|stopall",
    f"((remove|block) {RECIPIENT}|take {RECIPIENT} off( of)?( this| here)?"
    "|(delete|erase|lose|forget|get rid of) (my|this) (phone )?(number|#))"
    "(?! (from|of|off|the|that|for|in|out|at|and use|[a-z]+day|hold|week|afternoon|morning|slot) )",
    f"((like|want|wish) (to be|{RECIPIENT})|i be) removed{CLAUSE_END}",
    f"leave {RECIPIENT} (the [a-z]+ )?(alone|be)|(fuck|piss|f|eff|bugger) off",
    r"wrong (number|person|#)(?! ([,.] )?(i meant|(it is |mine is |use )?\d))",
    "(no longer|does not|do not) (has|have|uses?|owns?) this (phone )?number",
    f"{MESSAGES} (to|(need|needs|have|has) to|must) (stop|end)|make (these|the|your)( {MESSAGES} stop| stop)",
    f"(can|could) (these|the|your) {MESSAGES} (please )?(stop|end)|{MESSAGES} [,.] (please )?make (it|them) stop",
    f"why (are you still|do you keep) {CONTACT_GERUND}|(blocking|will block) (you|this number)"
    f"|hate (these|your) {MESSAGES}",
    "((want|need|asked|told|asking|telling) you to|please|i (already |have )?said|have to (say|tell you to)"
    "|harassment|spam)"
    f" stop( it| that| this| now| twice| already| before| again){{0,2}}{CLAUSE_END}",
)
_FRENCH = join_alternatives(
    "ne (me |m)(contact|ecri|envo|text|derang)[a-z]{1,5} (plus|pas)|ne plus (me |m)(contacter|ecrire|envoyer)",
    "(arret|cess)e[zr]? (de (me |m)(contacter|ecrire|envoyer|texter|harceler)|(les|vos|ces) (messages|sms|textos))",
    "(veux|souhaite) (plus|pas) (recevoir|etre contactee?|(de )?(vos |ces )?(messages|sms|textos))",
    # The tokenizer has already expanded "mon" to "monday".
    "(retire|enleve|supprime|efface)[zr]? (moi de (votre|vos|la|cette) listes?|monday numero)",
    "des(abonn|inscri)[a-z]{1,6}|laissez? moi tranquille|mauvais numero",
)
_PORTUGUESE = join_alternatives(
    "nao (me )?(mand|envi|escrev|contat|contact|incomod)[ae]m? (mais|mensage[mn]s?)|descadastr[a-z]{1,4}",
    "nao (quero|desejo) (mais )?(receber|(essas |suas )?mensagens)|chega de mensage[mn]s?",
    "par[ae]m? de (me )?(mandar|enviar|escrever|incomodar)|(me (tir|remov|exclu)[ae]m?|sair) d(a|essa|esta) lista",
    "(remov|apag|apagu|exclu|tir)[aei][mr]? (o )?meu numero|cancelar (a |minha )?inscricao|me deix[ae]m? em paz"
    "|numero errado",
)

_POLITE = join_alternatives(
    "please|kindly|thanks|thank you( (very|so) much)?|now|just|ok|no|hi|already|yes|sorry|oh|omg|ugh|seriously|dude",
    "for real|right now|immediately|por favor|gracias|merci|svp|sil vous plait|obrigad[oa]|(the )?(fuck|hell)",
    f"for (gods|goodness|the love of god)( sake)?|{_EXPLETIVE}",
)
_REQUEST_PREFIX = join_alternatives(
    "(can|could|will|would) you|why (will|do|can) not you|you (can|may|should|must|(need|have) to|better)",
    "(this|it) (needs to|has to|must)(?= stop)|i (want|would like)( (this|these|them))? to|reply|text|quiero|quero",
)
_KEYWORD = join_alternatives(STOP, "discontinue|cease|baja|parar|pare[nm]?|alto|basta|arret(e|ez|er)?|sair|chega")
# A standalone keyword must end its sentence: "stop, wrong day" and "stop retinol?" are about something else.
_STANDALONE_KEYWORD = join_alternatives(
    f"({_CLAUSE_START}|(?<=interested )|(?<=is this )|(?<=anymore ))(?<!wait , )(({_POLITE}|{_REQUEST_PREFIX}) ){{0,5}}"
    f"{_KEYWORD}( ({_KEYWORD}|{_POLITE}|it|this|that|them|all|everything|right there|,)){{0,20}}{_SENTENCE_END}",
    rf"(^|(?<=\. ))({_POLITE} (, )?){{0,3}}(go away|get lost|make (it|them|this) stop|knock it off|cut it out)"
    f"( (, )?{_POLITE}){{0,3}}{_SENTENCE_END}",
    f"^(please )?{STOP} (please )?(,(?! (wait|wrong (day|time|date)|that is|make it|change|not [a-z]+day"
    "|i (meant?|said)) )"
    "|i(?! meant? | said )|this is|you|we|do not|who|or (i|else)|not interested|leave|and (remove|delete)|2 end)",
    "((?<=interested )|(?<=interested [,.] )|^)(please )?(remove|delete|end( all)?|i want out|stfu"
    f"|shut up)( {_POLITE}){{0,2}}{_MESSAGE_END}",
    # A sender's footer or short code typed back: "stop2quit", "STOP=END", "stop 12345".
    f"^((reply|text) )?({STOP}|end) ((2|to|\\.) ({STOP}|end|cancel|opt out|optout)|(to |# )?\\d{{5,11}}){_MESSAGE_END}",
    f"^((please|pls|plz)stop|stop(please|pls|plz|it|now|texts?|messages|msgs|sms|toquit|toend|tooptout)){_MESSAGE_END}",
    f"^(please (, )?)?(no more|enough( is enough)?)( (, )?(please|already))?{_MESSAGE_END}",
)
REQUEST = join_alternatives(_ENGLISH, _FRENCH, _PORTUGUESE, _STANDALONE_KEYWORD)

NEGATION_PREFIX = (
    "((?<!why )(?<!why will )(?<!why can )(?<!why do )(?<!if you do )(?<!you did )(?<!you will )not|(?<!you )never"
    "|why (did|would|have) you|if i|accidentally|should i|i will|is this the|i (gave|typed|sent|entered|put|picked)"
    "( you| in)?( the| a)?)( (want|mean|need|trying|wish|going|ever|you|to|say|said|asked|please)){0,4}"
)
"""Directly before a request, negates it or marks it as only mentioned."""

RESTRICTION_SUFFIX = (
    f"({RECIPIENT} )?((before|after|until|between) (\\d[^ ]*|noon|midnight|lunch|work|dark|hours|tomorrow|next"
    f"|[a-z]+day)"
    r"|during|while|when|at (night|\d[^ ]*)|(so|this|too) (early|late)|in the (morning|evening|middle)"
    "|in (english|spanish)|on (weekends|[a-z]+days?)|today|tonight|antes|despues|avant|apres|depois|(to go|going) to"
    "|to (stop|end)"
    "|you(?= [,.] | $)|back and forth|from (the |my )?(appointment|booking|treatment))"
)
"""Directly after a request, restricts it to certain hours or to another object."""

_OTHER_CHANNEL = join_alternatives(
    "e ?mails?|mail|post|letters?|paper|correos?|cartas?|courriels?|courriers?|mails|e ?mel|correio|inbox",
)
_OTHER_ITEM = join_alternatives(
    "invoices?|bills?|receipts?|statements?|newsletters?|catalog(ue)?s?|brochures?|flyers?|packages?|samples?",
    "facturas?|recibos?|catalogos?|folletos?|paquetes?|muestras?|factures?|colis|faturas?|boletos?",
)
OTHER_SUBJECT = join_alternatives(
    f"({RECIPIENT} )?((mas|mais|mensajes|mensagens|messages|nada|anything|publicidad|promociones|de|des) ){{0,2}}"
    "(by|via|through|over|(to|at|in|on) (my|the)|por|pelo|par|al|a mi)"
    f" {_OTHER_CHANNEL}",
    f"({RECIPIENT} )?((from|of|the|your|these|all|any|more|marketing|promotional|paper|mas|mais|de|del|des|la|las"
    f"|los|les|sus"
    f"|vos|os|as|su) ){{0,4}}"
    f"({_OTHER_CHANNEL}|{_OTHER_ITEM})(?! (me|us|is|are|only|instead|works|please) )",
)
"""Directly after a request, redirects it to another channel or item."""

ALSO_MESSAGES = (
    "((?!but |pero |mais |just |only |solo )[a-z]+ ){0,7}(, ([a-z]+ ){0,2}(, )?)?(and|or|nor|y|o|ni|et|ou|e|nem) "
    "((the|your|by|via|por|par|los|les|de|mas) ){0,2}"
    f"({MESSAGES}|texting|phone|mensajes?|textos?|mensage[mn]s?)(?! (me|us) )"
)
"""Directly after a request, extends it from another subject to our messages: "by email or text"."""

FILLER = join_alternatives(
    _POLITE,
    _REQUEST_PREFIX,
    _KEYWORD,
    _CONTACT,
    _OBJECT_PRONOUN,
    _LIST,
    RECIPIENT,
    r"[,.#]|\d{1,11}|(?<!not )(calls? (or|and)|(or|and) call(ing|s)?(?! me ))",
    f"(or|and) {_OTHER_CHANNEL_GERUND}",
    # Reasons and complaints that need no answer.
    "(not|no longer) interested|who (is this|dis|are you)|new (number|phone)|i (have )?(moved( away)?|already booked)",
    "this is not [a-z]+|i do not know you|i am not a (customer|client|patient)|never signed up|(you )?have got",
    "for the last time|how (do|can) i|how many times|is there a way|too (many|much)|appreciate it|be great",
    "i|am|is|are|be|do|not|have|would|will|can|could|want|wish|like|need|said|really|never|ever|keep|still|why|if",
    "you|your|my|me|it|the|a|an|to|of|for|from|on|off|with|and|or|but|so|all|any|more|anymore|again|here|put|add",
    "reply|end|remove|opt out|sending|getting|receiving|bye|good bye|asap|everything|f|permanently",
    "ya|mas|nada|de|la|los|mensajes|textos|no me interesa|favor|je|veux|plus|des|mais|mensagens|recibir|receber",
)
"""Words that may accompany a request to stop without asking for or reporting anything."""
