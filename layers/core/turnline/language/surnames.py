"""Recognizes a surname that arrives without a question for it. An allowlist, because any unknown word might be one."""

import re

from turnline.language.detail_terms import DetailTerms
from turnline.language.terms import join_patterns, load_language_terms
from turnline.text_folding import fold_text

_COMMON_SURNAMES = frozenset(
    """
    smith johnson williams jones miller davis wilson anderson thomas taylor moore jackson martin lee thompson harris
    clark lewis robinson walker allen wright scott adams nelson baker campbell mitchell carter roberts phillips evans
    turner parker edwards collins stewart morris murphy rogers morgan cooper peterson bailey reed kelly howard cox
    richardson watson brooks bennett hughes sanders myers ross foster powell jenkins perry russell sullivan coleman
    butler henderson barnes fisher simmons patterson hamilton graham reynolds griffin wallace hayes bryant gibson ellis
    stevens murray marshall owens harrison woods kennedy freeman webb tucker crawford olson simpson porter gordon shaw
    snyder dixon hicks holmes palmer wagner robertson boyd warren meyer schmidt ferguson nichols weaver daniels gardner
    payne dunn stephens hawkins hansen hoffman johnston cunningham duncan carroll armstrong andrews davies walsh byrne
    ryan doyle quinn burke lynch cohen levy katz schwartz goldberg friedman shapiro klein becker schneider weber muller
    mueller fischer jensen larsen nielsen rossi russo romano esposito ricci ferrari dubois tremblay gagnon novak ivanov
    garcia rodriguez martinez hernandez lopez gonzalez gonzales perez sanchez ramirez torres flores rivera gomez diaz
    cruz reyes morales gutierrez ortiz ramos chavez mendoza ruiz alvarez castillo jimenez vasquez vazquez moreno herrera
    medina aguilar vargas castro guzman mendez fernandez munoz salazar garza soto romero alvarado delgado pena contreras
    sandoval guerrero rios estrada ortega nunez maldonado dominguez vega espinoza rojas marquez padilla juarez figueroa
    acosta molina navarro campos avila ayala carrillo fuentes cabrera cervantes mejia suarez cortez valdez velazquez
    serrano pacheco rosales ochoa cardenas miranda zamora ibarra montoya trujillo lozano cisneros benitez santana
    santos silva oliveira souza pereira ferreira almeida carvalho rodrigues nguyen tran pham huynh hoang kim choi jung
    kang chen wang li zhang liu yang huang wu zhao zhou lin xu wong chan chang cheng tanaka suzuki sato yamamoto
    nakamura watanabe patel singh kumar shah sharma gupta kaur reddy rao mehta desai khan ali ahmed ahmad hussain hassan
    rahman malik ibrahim haddad yilmaz okafor okeke mensah diallo
    """.split()  # noqa: SIM905
)
_SURNAME_SHAPE = re.compile(r"(?:Mc|O['’])(?!Clock)[A-Z][a-z]{2,}|[A-Z][a-z]{2,}(?:[nw]ski|wicz|enko|poulos|ovich?)")
_PARTICLES = frozenset({"de", "del", "la", "da", "dos", "van", "von", "y"})
_MAX_SURNAME_COUNT = 2
_TERMS: tuple[DetailTerms, ...] = load_language_terms("detail_terms")
_LABEL = re.compile(rf"{join_patterns(_TERMS, lambda terms: terms.surname_label)}:? ", re.IGNORECASE)


def has_surname_label(text: str) -> bool:
    return bool(_LABEL.match(text.strip()))


def parse_surname(text: str) -> str | None:
    """Return the one or two common surnames that make up `text`, apart from a label such as "last name"."""
    text = " ".join(text.split()).rstrip(".!")
    surname = text[label.end() :] if (label := _LABEL.match(text)) else text
    words = re.split(r"[ -]", surname)
    names = [word for word in words if word.lower() not in _PARTICLES]
    if not 1 <= len(names) <= _MAX_SURNAME_COUNT or words[-1] != names[-1]:
        return None
    is_surname = all(fold_text(name) in _COMMON_SURNAMES or _SURNAME_SHAPE.fullmatch(name) for name in names)
    return surname if is_surname else None
