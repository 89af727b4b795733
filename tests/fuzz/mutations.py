"""Structural mutations that byte-level fuzzing is slow to reach: replacing a whole value or repeating a slice."""

import json
import re

_TOKEN = re.compile(rb"""\d+|[A-Za-z_]+""")
_VALUE = re.compile(rb""""[^"\n]*"|(?<=: )[^\n]+|\[[^\[\]]*\]|\{[^{}]*\}|(?<=>)[^<]+|(?<==)[^&\n]*""")
_JSON_STRING = re.compile(rb'(?<=: )"[^"\n]*"')
_NUMBERS = (0, 1, -1, 12, 13, 24, 29, 31, 32, 60, 99, 366, 9999, 2**31, 2**64, "0001", "9" * 400, "9" * 5000)
_WORDS = (
    *("", " ", '""', "null", "true", "[]", "{}", "[[]]", '[{"a": 1}]', '{"a": []}', "1.5", "1e999", "NaN", ".inf"),
    *("²", "٣", "½", "İ", "ß", "\u202e", "\u2028", "\x85", "\x00", "👩‍👩‍👧", '"\\ud800"', '"\\u0000"', "%ff"),
    *("0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "0001-01-01", "9999-12-31", "2027-02-30", "24:00"),
    *("2027-03-14 02:30", "99999999999 days", "{", "{a.b}", "{{", "&a [*a]", "*a", "!!binary a", "? [a]", "<<: a"),
    *("00010101T000000Z", "99991231T235959Z", "00010101", "99991231", "P99999999D", "-PT1H", "\\ud800"),
    *("../a", "a/", "(", "(a*)*b", "a{99999999999}", "[" * 2000, "http://[", "a" * 300),
)
_EDGE_CASES = [str(value).encode() for value in (*_NUMBERS, *_WORDS)]


def mutate_bytes(data, rng, seeds):
    """Return a mutation of `data`. Tokens and lines from `seeds` are spliced in, to combine features."""
    other_seed = rng.choice(seeds)
    match rng.randrange(8):
        case 0 | 1:
            return _replace_random_match(data, _TOKEN, rng.choice(_EDGE_CASES), rng)
        case 2 | 3:
            return _replace_random_match(data, _VALUE, rng.choice(_EDGE_CASES + _VALUE.findall(other_seed)), rng)
        case 4:
            return _replace_random_match(data, _TOKEN, rng.choice(_TOKEN.findall(other_seed) or [b""]), rng)
        case 5:
            value = json.dumps(rng.choice(_EDGE_CASES).decode()).replace(r"\\u", r"\u")
            return _replace_random_match(data, _JSON_STRING, value.encode(), rng)
        case 6:
            lines, index = data.split(b"\n"), rng.randint(0, data.count(b"\n"))
            spliced_line = rng.choice(other_seed.split(b"\n"))
            lines[index : index + 1] = rng.choice(
                ([], [lines[index], spliced_line], [lines[index] + b" " + spliced_line])
            )
            return b"\n".join(lines)
    start = rng.randint(0, len(data))
    end = start + rng.choice((1, 2, 5, 20))
    return data[:start] + data[start:end] * rng.choices((2, 30, 30_000), (10, 10, 1))[0] + data[end:]


def _replace_random_match(data, pattern, replacement, rng):
    matches = list(pattern.finditer(data)) or list(_TOKEN.finditer(data))
    start, end = rng.choice(matches).span() if matches else (0, 0)
    return data[:start] + replacement + data[end:]
