"""Normalizes abbreviations, contractions and typos to the canonical words that the grammars use."""

import re
from functools import lru_cache

from turnline.language.en.typos import list_corrections

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)

# Each entry is "canonical form: variants". The tokenizer has already removed apostrophes.
_VARIANTS = """
monday: mon mond; tuesday: tue tues teus tus; wednesday: wed weds wedn wensday wendsday wednsday wenesday wedensday;
thursday: thu thur thurs thr thrs thurdsay; friday: fri; january: jan; february: feb febuary; march: mar; april: apr;
june: jun; july: jul; august: aug; september: sep sept; october: oct; november: nov; december: dec;
today: tdy 2day tody todya toady; tonight: tonite 2nite 2night tnite;
tomorrow: tmr tmrw tmw tmro tmrow tomo tomoz tomm tomorow tommorow tommorrow tomoro tomorro 2moro 2morrow;
morning: morn; afternoon: arvo aft aftn; evening: eve; night: nite; noon: midday; week: wk; weeks: wks; weekend: wknd;
next: nxt; hour: hr; hours: hrs; minutes: min mins minute; before: b4; after: aftr afer; between: btwn btw;
until: till til untill; through: thru; around: approx approximately roughly arnd; about: bout abt; quarter: qtr;
any time: anytime; any day: anyday; some time: sometime; lunch: lunchtime; never mind: nevermind nvm; with: w; at: @;
and: &; you: u; your: ur; are: r; please: pls plz plse pleez plez pleas plss plzz;
thanks: thx thnx thanx thks tks ty tysm thankyou cheers; appointment: appt apt appointments appts;
available: avail avalaible avaible; message: msg; messages: msgs; text: txt; texts: txts; texting: txting txtin;
sorry: sry; messaging: msging; stop texting: stoptexting; how: hw; for me: 4me; thank you: thanku; you: yu;
tomorrow: 2mrw 2mr tmoz 2moz; good: gud gd; great: gr8; next: nex; next week: nextweek nxtwk; week: wek;
fortnight: fortnite; month: mth; months: mths; morning: mrng mornin; weekend: wkend wkd; weekdays: wkdays;
yes: yess yse yeah yea yeh yah ya yep yepp yup yupp yeap yas yaas aye yessir yeahh;
ok: okay okey okie oki k kk okk okayy; no: nope nah naw noo nop; alright: allright aight alrighty;
um: umm uh uhh erm er hm hmm; oh: ohh ah ahh ooh; hi: hello hey heya hiya hii heyy howdy helo yo; bye: goodbye;
want to: wanna; going to: gonna; let me: lemme; give me: gimme; i am: im; i would: id; i will: ill; i have: ive;
it is: its; that is: thats; what is: whats; how is: hows; there is: theres; you are: youre; that would: thatd;
that will: thatll; it would: itd; it will: itll; let us: lets; do not: dont; does not: doesnt dosent; did not: didnt;
can not: cant cannot; will not: wont; is not: isnt; are not: arent; would not: wouldnt; could not: couldnt; 2: two;
3: three; 4: four; 5: five; 6: six; 7: seven; 8: eight; 9: nine; 10: ten; 11: eleven; 12: twelve; 15: fifteen;
20: twenty; 30: thirty; 40: forty fourty; 50: fifty; 4th: fourth; 5th: fifth; 6th: sixth; 7th: seventh; 8th: eighth;
9th: ninth; 10th: tenth; 11th: eleventh; 12th: twelfth; 13th: thirteenth; 14th: fourteenth; 15th: fifteenth;
16th: sixteenth; 17th: seventeenth; 18th: eighteenth; 19th: nineteenth; 20th: twentieth; 30th: thirtieth
"""
_CANONICAL_FORMS = {
    form: canonical.strip()
    for canonical, forms in (entry.split(":") for entry in _VARIANTS.split(";"))
    for form in forms.split()
}

# In a short word only a transposed or a doubled letter is corrected, since other edits produce other words.
_SHORT_WORDS = (
    "would could works work great about book good that what with next week time fine sure right noon after text"
)
_CANONICAL_FORMS |= {
    typo: word
    for word in _SHORT_WORDS.split()
    for i in range(1, len(word))
    for typo in (word[:i] + word[i + 1 : i + 2] + word[i] + word[i + 2 :], word[: i + 1] + word[i:])
    if typo not in (word, "greta", "suer", "nono")
}

_CORRECTION_TARGETS = (
    *WEEKDAYS,
    *(month for month in MONTHS if len(month) > 5),
    *("tomorrow", "tonight", "morning", "afternoon", "evening", "weekend", "between", "before", "oclock", "fortnight"),
    *("appointment", "consultation", "available", "availability", "schedule", "reschedule", "anything", "possible"),
    *("please", "thanks", "perfect", "correct", "confirm", "confirmed", "absolutely", "definitely", "actually"),
    *("sounds", "cancel", "unsubscribe", "texting", "messaging", "messages", "pacific", "eastern"),
)
# Valid words that are one edit away from a correction target.
_VALID_NEIGHBORS = frozenset(
    {f"{word}s" for word in _CORRECTION_TARGETS}
    | {"mourning", "moaning", "mooring", "sundae", "sundry", "frida", "evenin", "weakend", "cancer", "conform"}
    | {"pleased", "thank", "sound", "message", "messaged", "testing", "massaging", "massages", "easter", "eastern"}
    | {"scheduled", "rescheduled", "unsubscribed", "augusta", "possibly", "confirmer", "conformed", "clock"}
    | {"tenting", "perfecto", "correcto", "confirmo", "cancelo", "cancela"}
)
# Phonetic spellings and dropped vowels, which may be several edits from the word.
_DAY_SPELLINGS = {
    "monday": "m[ou]?n+da?y",
    "tuesday": "(t[eouw]{0,3}|chew)[sz]e?d[ae]?y",
    "wednesday": "wh?e?[dn][dne]{0,3}s+d[ae]?y",
    "thursday": "th[eiu]?r[sz]d[ae]?y",
    "friday": "fr(ie?|y)?d[ae]?y",
    "saturday": "sat+[eiu]?r?d[ae]?y",
    "tomorrow": "[t2]o?m+[oa]?r+(ow?|w)",
}
_DAY_SPELLING = re.compile("|".join(f"(?P<{day}>{pattern})" for day, pattern in _DAY_SPELLINGS.items()))
_REPEATED_LETTER = re.compile(r"([a-z])\1{2,}")
_MAX_WORD_LENGTH = max(map(len, _CORRECTION_TARGETS)) + 1


@lru_cache(maxsize=2048)
def normalize_word(word: str) -> str:
    """Return the canonical form of `word`, which may be several words."""
    if word in _CANONICAL_FORMS:
        return _CANONICAL_FORMS[word]
    if len(word) > 3 and _REPEATED_LETTER.search(word):
        doubled = _REPEATED_LETTER.sub(r"\1\1", word)
        word = doubled if doubled in _CANONICAL_FORMS or "ood" in doubled else _REPEATED_LETTER.sub(r"\1", word)
        if word in _CANONICAL_FORMS:
            return _CANONICAL_FORMS[word]
    if (match := _DAY_SPELLING.fullmatch(word)) and match.lastgroup:
        return match.lastgroup
    if not 5 <= len(word) <= _MAX_WORD_LENGTH or word in _VALID_NEIGHBORS:
        return word
    corrections = set(list_corrections(word, allow_any_edit=True)).intersection(_CORRECTION_TARGETS)
    # "Thuesday" is one edit from two different days, so it is not corrected.
    return corrections.pop() if len(corrections) == 1 else word
