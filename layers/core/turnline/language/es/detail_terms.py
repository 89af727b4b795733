"""Spanish terms for a person's own details."""

from turnline.language.detail_terms import DetailTerms

_NEED_VERB = r"(?:necesitan?|necesitas|ocupan?|ocupas|quieren?|quieres|piden?|pides|preguntan?|preguntas)"

TERMS = DetailTerms(
    nouns={
        "email": r"correo(?: electronico)?",
        "address": r"direccion|domicilio|ubicacion|codigo postal",
        "name": r"nombre|apellidos?",
        "phone": r"numero|telefono|celular|movil",
        "birth_date": r"fecha de nacimiento|cumpleanos|edad",
        "data": r"datos|informacion",
    },
    modifier=r"propi[oa]s?|primer",
    possessive=r"mis?|nuestr[oa]s?",
    determiner=r"mis?|el|la|una?|es[eao]s?",
    pronoun=r"eso|esto",
    why=r"por ?que|para que|pa que|xq|pq",
    need_phrase=(
        rf"(?:(?:me|les?) )?(?:l[oa]s? )?(?:{_NEED_VERB}(?: usted(?:es)?)?(?: saber(?:lo)?)?|tengo que dar(?:les?|te)?)"
    ),
    other_purpose_questions=(),
    closing_word=r"exactamente",
    bare_purpose_question=r"(?:(?:y|pero) )?(?:eso )?(?:por ?que|para que)(?: es)?(?: eso)?",
    data_use_verb=(
        rf"{_NEED_VERB}|tienen?|tienes|saben?|usan?|comparten|venden|guardan|(?:hacen?|haran|hacer|pasa) con|usar"
        r"|compartir|vender|que dar(?:les?)?|es|estan?|consiguieron"
    ),
    privacy_statement=r"\b(?:privacidad|datos personales)\b",
    data_use_statement=(r"(?:pedimos|necesitamos|usamos|compartimos|vendemos|guardamos) (?:solo )?(?:sus?|tus?|mis?)"),
    surname_label=r"(?:y )?(?:mi )?(?:(?:de )?apellido|me apellido)(?: es)?",
)
