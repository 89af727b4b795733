"""Spanish terms for money amounts."""

from turnline.language.es.number_words import HUNDREDS_VALUES, NUMBER_VALUES
from turnline.language.money_terms import MoneyTerms

TERMS = MoneyTerms(
    number_words={"un": 1, "una": 1, **NUMBER_VALUES, **HUNDREDS_VALUES, "mil": 1000},
    multipliers=frozenset(),
    number_connector=r"(?<=nta) y ",
    currency=r"dolar(?:es)?|euros?|pesos",
    thousands_currency="lucas",
    range_connector="a",
    range_opener="entre",
    alternative_connector="o",
    amount_follower=r"por|cada|para|y|con|mas|al|la|el|si|en|segun|dependiendo|cuando|pero|hoy",
    price_term=r"cuestan?|precios?|tarifa|cobramos|deposito|costo|coste|anticipo|adelanto|sena|abono|total|pagas?",
    price_filler=r"es|de|desde|unos|solo|seria",
    copula=r"\b(?:es|son|serian?|valen?|rondan? los|unos|(?:salen?|quedan?|dejamos|dejo|estan?) (?:en|a|por))",
    price_question=r"cuanto (?:es|son|cuesta|vale|sale|cobra)n?|precios?|costo|tarifa",
    negation=r"\bno (?:es|son|cuestan?|podemos|puedo|tenemos|hay|cobramos)",
    negation_end=r"mas|pero|y|sino",
    rejection=r"en (?:vez|lugar) de|[st]u presupuesto de",
    pair_term=r"amb[oa]s|par|doble",
    total_term=r"total|junt[oa]s|amb[oa]s|suman?",
    difference_term=r"mas|menos|diferencia",
    conjunction=r"y|con|mas",
    last_conjunction="y",
)
