"""The forms in which the rules' verbs make a request, each mapped to one that the rules spell out."""

from itertools import product

# Verbs for sending are left out: "no me manden" asks us to stop, and "no me mandan" complains that we have.
_VERBS = {
    # The stem, and then the infinitive that the rules know.
    "dej": "dejar",
    "quit": "quitar",
    "borr": "borrar",
    "elimin": "eliminar",
    "sac": "sacar",
    "saqu": "sacar",
    "remuev": "quitar",
    "retir": "quitar",
    "cancel": "cancelar",
    "anul": "cancelar",
    "suspend": "cancelar",
    "cambi": "cambiar",
    "muev": "mover",
    "recorr": "mover",
    "reagend": "reprogramar",
    "reprogram": "reprogramar",
    "agend": "agendar",
    "reserv": "agendar",
    "apart": "agendar",
    "anot": "agendar",
    "apunt": "agendar",
    "confirm": "confirmar",
}
_ENDINGS = ("a", "as", "an", "e", "es", "en", "ad", "ais", "eis", "ar", "er", "ir")
"""The present, the imperative and the infinitive. No future, conditional or past form asks for anything now."""
_PRONOUNS = {"": "", "me": "me", "nos": "me", "la": "la", "lo": "la", "mela": "la", "melo": "la"}


def build_inflections() -> dict[str, str]:
    """Return "quitarme" for "quitadme", and "cancelarla" for "cancélemela"."""
    return {
        stem + ending + pronoun: infinitive + known_pronoun
        for (stem, infinitive), ending, (pronoun, known_pronoun) in product(_VERBS.items(), _ENDINGS, _PRONOUNS.items())
    }
