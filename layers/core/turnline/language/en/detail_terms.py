"""English terms for a person's own details."""

from turnline.language.detail_terms import DetailTerms

_NEED_VERB = r"(?:need(?:ing)?|want|require|ask(?:ing)?|collect(?:ing)?)"

TERMS = DetailTerms(
    nouns={
        "email": r"e-?mail(?: address)?",
        "address": r"address|location|zip(?: code)?|post(?:al )?code",
        "name": r"name|surname",
        "phone": r"(?:tele)?phone|number|cell|mobile",
        "birth_date": r"date of birth|birth ?date|birthday|dob|age",
        "data": r"data|details|info(?:rmation)?",
    },
    modifier=r"full|first|last|home|street|mailing|shipping|delivery|billing|contact|personal|exact|own",
    possessive=r"my|our",
    determiner=r"my|our|an?|the|that|this",
    pronoun=r"(?:all )?(?:that|this|it)",
    why=r"why|how come|^y",
    need_phrase=(
        rf"(?:(?:do|would|are|r) )?(?:you|u|ya|they)(?: guys| even| still| really)? {_NEED_VERB}(?: me)?"
        r"(?: for| to know)?|(?:do|should|must) i (?:have to |need to )?(?:give|provide|share|tell)(?: you| u)?"
    ),
    other_purpose_questions=(
        r"what {need_phrase}{object} for",
        r"(?:what(?:'?s| is)|why is) (?:my|our) [\w ]{{1,30}} (?:for|needed|required|necessary)",
    ),
    closing_word=r"for|anyway|exactly|though|again",
    bare_purpose_question=(
        r"(?:(?:and|but) )?(?:why|what for|what(?:'?s| is) (?:that|this|it) for|why is (?:that|this|it) needed)"
    ),
    data_use_verb=(
        rf"(?:{_NEED_VERB}|have|got|get|know|use|share|sharing|sell|store|keep|save|see|do with|happens? to"
        r"|to give(?: you)?|is|are|what'?s)(?: for)?"
    ),
    privacy_statement=r"\b(?:privacy (?:policy|notice)|personal (?:data|details|information))\b|^privacy\b",
    data_use_statement=r"(?:ask for|need|use|share|sell|store|keep|collect) (?:only )?(?:your|my|an?)",
    surname_label=r"(?:and )?(?:my )?(?:last name|surname|family name)(?: is|['’]s)?",
)
