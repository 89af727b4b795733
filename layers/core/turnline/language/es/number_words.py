"""The Spanish cardinal number words below one thousand, folded."""

_UNITS = (
    "uno dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince dieciseis diecisiete "
    "dieciocho diecinueve veinte veintiuno veintidos veintitres veinticuatro veinticinco veintiseis veintisiete "
    "veintiocho veintinueve"
)
_TENS = "treinta cuarenta cincuenta sesenta setenta ochenta noventa"
_HUNDREDS = "ciento doscientos trescientos cuatrocientos quinientos seiscientos setecientos ochocientos novecientos"

NUMBER_VALUES = {
    "veintiun": 21,
    **{word: value for value, word in enumerate(_UNITS.split(), 1)},
    **{word: 10 * value for value, word in enumerate(_TENS.split(), 3)},
}
"""The words below one hundred."""
HUNDREDS_VALUES = {"cien": 100, **{word: 100 * value for value, word in enumerate(_HUNDREDS.split(), 1)}}
