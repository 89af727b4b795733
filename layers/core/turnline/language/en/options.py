"""Finds which of a Flow's options a message names."""

import re
from bisect import insort
from collections.abc import Iterator, Mapping, Set
from functools import lru_cache
from itertools import pairwise

from turnline.language.analysis import EntityMatch
from turnline.language.en.choice import parse_choice
from turnline.language.en.option_ranges import match_range
from turnline.language.en.search_vocabulary import STOP_WORDS
from turnline.language.en.spelling import normalize_word
from turnline.language.en.stemming import stem_word, stem_words
from turnline.language.en.tokenizer import normalize_text
from turnline.language.en.typos import list_corrections
from turnline.language.grammar import split_words

_MAX_CHARACTERS = 600
_CLAUSE_BOUNDARY = re.compile(r"[,.;!?\n]|\b(?:but|just|only)\b", re.IGNORECASE)
_LIST_MARK = re.compile(r"\bnot (?:just|only)\b|[,&+/]|\bas well as\b|\bfollowed by\b|\bn\b", re.IGNORECASE)
_CONJUNCTIONS = split_words("and plus with also then")
_NON_REQUESTS = split_words("either between instead had got did already last ago yesterday cancel")
"""Before the options' names, these make them alternatives or history."""
_CONTRASTS = _NON_REQUESTS | split_words("or but than vs versus if was does just only actually sorry mean meant no")
"""Between two names, these show that both are not wanted."""
_REJECTION = re.compile(
    r"\b(?:(?:no|not|without|skip|drop|remove|forget|cancel|scratch|lose|nix|minus|instead of|rather than"
    r"|(?:take|leave) (?:off|out)|(?:dont|do not|no longer) (?:need|want|do))"
    r"(?: (?:just|only|about|for|the|my|a|an|any|need))*"
    r" (?P<after>(?:(?!(?:and|but|just|only|keep|i|we|lets|make|please|ill|do)\b)\w+ ?){1,3})"
    r"|take (?:the |my )?(?P<before>(?:\w+ ){1,3})(?:off|out)\b)"
)
_CONJUNCTS = re.compile(
    r"(?=\b(\w+) (?:and|plus) (?:an? )?((?!(?:i|we|my|me|can|do|is|how|what|then|also)\b)\w+(?: \w+)?))"
)
_POSTPONEMENT = re.compile(r"\b(?:another (?:day|time)|next time|later|separately)\b", re.IGNORECASE)
_MAX_LIST_GAP = 7
_DIGIT_END = re.compile(r"(?<=\d)(?=[a-z])(?!st|nd|rd|th|[ap]m)")
_NEGATIONS = split_words("no not dont don never without except cant cannot wont isnt doesnt didnt hardly skip nothing")
_NEGATION_BEFORE = re.compile(
    r"\b(?:no(?: more| need(?: to| for)?(?: an?| the)?)?"
    r"|(?:not|dont|don t|never|without|except|cant|isnt|hardly|skip|instead of|rather than|busy|away)(?: \w+){0,3}"
    r"|(?:i|we|im) (?:work|working)(?: in| the| on){0,2})$"
)
_NEGATION_AFTER = re.compile(r"^(?:\w+ )?(?:doesnt|does not|wont|dont|isnt|is not|is no good|is bad|is out)\b")
_STATEMENT = re.compile(r"\b(?:work|leave|busy|out|gone|away|school|class)\b(?!s)", re.IGNORECASE)
"""The number in "I work till 4" is when the person is not available."""
_FRAMING_WORDS = split_words("""
    a an the my i we id im its it is was thats for at in to of just please pls plz thanks thank you ok okay yes yeah no
    actually sorry instead then would be like want need get do have can could go come with make lets what how about one
    office location if possible preferably ideally sometime some time works work fine good great best better me us
    probably this really
""")
"""The words that a sure answer may have besides the option's name."""
_OPTIONAL_NAME_WORDS = (STOP_WORDS | {"ill"}) - _NEGATIONS - {"myself", "someone", "both", "all", "yes", "neither"}
_WORD_FORMS = {
    form: word
    for word, forms in {
        "men": "man mans guy guys gents male",
        "women": "woman lady ladies female",
        "kid": "child childs children childrens",
        "bedroom": "br bd bdrm bed",
        "1": "one",
    }.items()
    for form in forms.split()
}
"""Forms that an encoder cannot be left to match, since it places "guys" as near to "women" as to "men"."""
_GENERIC_STEMS = frozenset({"visit", "appoint", "appt", "session", "servic", "treatment", "job"})


def match_option(text: str, values_by_name: Mapping[str, str], *, is_answer: bool) -> EntityMatch | None:
    """Return the value of the one option that `text` names. An answer may give part of a name, or a number in it."""
    if (index := parse_choice(text, list(values_by_name), numbered=False)) is not None:
        return EntityMatch(list(values_by_name.values())[index], sure=True)
    names = _list_name_stems(values_by_name)
    vocabulary = {stem for stems, _ in names for stem in stems}
    clauses = [_read_words(each, vocabulary) for each in _CLAUSE_BOUNDARY.split(text[:_MAX_CHARACTERS])]
    matches = [(stems, value) for stems, value in names if any(any(_find_name(clause, stems)) for clause in clauses)]
    if not matches and not is_answer:
        matches = _find_shortened_names(clauses, values_by_name)
    # "Men's haircut" also contains "haircut", which may be another option's name.
    values = {value for stems, value in matches if not any(stems < other for other, _ in matches)}
    content_stems = {stem for clause in clauses for word, stem in clause if word not in _FRAMING_WORDS}
    if is_answer and not values and content_stems and not has_negation(text):
        content_stems -= _GENERIC_STEMS
        values = {value for stems, value in names if content_stems and content_stems <= stems}
        is_sure = bool(values) and "?" not in text
        values = values or (set() if _STATEMENT.search(text) else match_range(text, values_by_name))
        return EntityMatch(values.pop(), is_sure) if len(values) == 1 else None
    if len(values) != 1:
        return None
    matched_stems = {stem for stems, _ in matches for stem in stems}
    is_sure = content_stems <= matched_stems and len(text) <= _MAX_CHARACTERS
    return EntityMatch(values.pop(), sure=is_sure and ("?" not in text or text.lower().startswith(("can", "could"))))


def match_option_list(text: str, values_by_name: Mapping[str, str]) -> list[str]:
    """Return the values of the options in `text`, in order, if there are several and conjunctions join them."""
    names = _list_name_stems(values_by_name)
    words = _read_words(_LIST_MARK.sub(" and ", text[:_MAX_CHARACTERS]), {stem for stems, _ in names for stem in stems})
    present_stems = {stem for _, stem in words}
    mentions = {
        (indexes, value) for stems, value in names if stems <= present_stems for indexes in _find_name(words, stems)
    }
    # The "trim" of "beard trim" names no option of its own, but "eyebrow and lip wax" shares its last word.
    longest: list[tuple[tuple[int, ...], str]] = []
    for indexes, value in sorted(mentions, key=lambda each: (-len(each[0]), each[0][-1] - each[0][0], each)):
        is_elliptical = len(indexes) == 2 and words[indexes[0] + 1][0] == "and"
        own_indexes = set(indexes[:1] if is_elliptical else indexes)
        if all(own_indexes.isdisjoint(other) for other, _ in longest):
            insort(longest, (indexes, value))
    if longest and not _NON_REQUESTS.isdisjoint(word for word, _ in words[: longest[0][0][0]][-_MAX_LIST_GAP:]):
        return []
    if _POSTPONEMENT.search(text):
        return []
    for (earlier, earlier_value), (later, later_value) in pairwise(longest):
        gap = [word for word, _ in words[max(index for index in earlier if index < later[0]) + 1 : later[0]]]
        is_joined = len(gap) <= _MAX_LIST_GAP and not _CONJUNCTIONS.isdisjoint(gap) and _CONTRASTS.isdisjoint(gap)
        if earlier_value != later_value and not is_joined:
            return []
    values = list(dict.fromkeys(value for _, value in longest))
    return values if len(values) > 1 else []


def find_rejected_words(text: str) -> list[str]:
    """Return the words for what is to be left out: "color" in "drop the color" and in "no color, just the cut"."""
    clauses = map(normalize_text, re.split(r"[,.;!?\n]", text[:_MAX_CHARACTERS]))
    phrases = (match["after"] or match["before"] for clause in clauses for match in _REJECTION.finditer(clause))
    return [word for phrase in phrases for word in phrase.split()]


def find_conjuncts(text: str) -> list[str]:
    """Return the word before each "and" and the two after it, which may name things that are wanted."""
    words = normalize_text(re.sub(r"[&+]", " and ", re.split(r"[.?!]", text[:_MAX_CHARACTERS])[0]))
    return [side for match in _CONJUNCTS.finditer(words) for side in match.groups()]


def _find_shortened_names(
    clauses: list[list[tuple[str, str]]], values_by_name: Mapping[str, str]
) -> list[tuple[frozenset[str], str]]:
    """Return the names whose first and last words are adjacent in `clauses`, as in "deep [tissue] massage"."""
    matches = []
    for name, value in values_by_name.items():
        words = _list_required_words(name)
        if len(words) > 2 and len(stems := frozenset(map(stem_word, (words[0], words[-1])))) == 2:
            indexes = (each for clause in clauses for each in _find_name(clause, stems))
            if any(last - first == 1 for first, last in indexes) and _split_alternatives(name) == [name]:
                matches.append((stems, value))
    return matches


def _list_name_stems(values_by_name: Mapping[str, str]) -> list[tuple[frozenset[str], str]]:
    return [
        (_get_name_stems(name), value) for names, value in values_by_name.items() for name in _split_alternatives(names)
    ]


def has_negation(text: str) -> bool:
    return not _NEGATIONS.isdisjoint(normalize_text(text).split())


def _split_alternatives(name: str) -> list[str]:
    """Return "Studio" and "1 bedroom" for "Studio or 1 bedroom", and "3 rooms" for "3 rooms or more"."""
    return [each for each in re.split(r" or |/", name) if each.strip() not in ("", "more", "less", "later")] or [name]


@lru_cache(maxsize=4096)
def _get_name_stems(name: str) -> frozenset[str]:
    """Return the stems that a message must have to name an option. The "8-12" of "Morning 8-12" is not one."""
    return frozenset(map(stem_word, _list_required_words(name)))


@lru_cache(maxsize=4096)
def _list_required_words(name: str) -> tuple[str, ...]:
    words = normalize_text(re.sub(r"\(?\d[\d:]* ?[ap]?m? ?(?:-|–|to) ?\d.*", "", name) or name).split()
    return tuple(word for word in words if word not in _OPTIONAL_NAME_WORDS) or tuple(words)


def _read_words(clause: str, vocabulary: Set[str]) -> list[tuple[str, str]]:
    """Return each word with its stem, with typos, split words and run-together words read as `vocabulary` has them."""
    words, result = [_expand_word(word, vocabulary) for word in normalize_text(_DIGIT_END.sub(" ", clause)).split()], []
    while words:
        word = words.pop(0)
        if words and len(word) > 2 and stem_word(word + words[0]) in vocabulary:
            word += words.pop(0)
        result += [(word, stem) for stem in next(_list_readings(word, vocabulary))]
    return result


def _expand_word(word: str, vocabulary: Set[str]) -> str:
    """Return "week" for "wk", and "2" for "two", if an option has that form."""
    expanded = _WORD_FORMS.get(word) or normalize_word(word)
    return expanded if stem_word(word) not in vocabulary and stem_word(expanded) in vocabulary else word


def _list_readings(word: str, vocabulary: Set[str]) -> Iterator[tuple[str, ...]]:
    stem = stem_word(word)
    if stem not in vocabulary and word not in _FRAMING_WORDS:
        for known in sorted(vocabulary):
            if len(known) > 2 and word.startswith(known) and (rest := stem_word(word[len(known) :])) in vocabulary:
                yield known, rest
        if word.endswith("in") and stem_word(f"{word}g") in vocabulary:
            yield (stem_word(f"{word}g"),)
        if any(known[0] == word[0] for known in vocabulary):
            corrections = stem_words(list_corrections(word))
            yield from ((correction,) for correction in corrections if correction in vocabulary)
    yield (stem,)


def _find_name(clause: list[tuple[str, str]], name_stems: frozenset[str]) -> Iterator[tuple[int, ...]]:
    """Yield the word indexes wherever `clause` has all of `name_stems` close together, and does not reject them."""
    for start in (index for index, (_, stem) in enumerate(clause) if stem in name_stems):
        window = [stem for _, stem in clause[start : start + 2 * len(name_stems)]]
        if name_stems.issubset(window):
            indexes = tuple(sorted(start + window.index(stem) for stem in name_stems))
            before = " ".join(word for word, _ in clause[:start])
            after = " ".join(word for word, _ in clause[indexes[-1] + 1 :])
            if not _NEGATION_BEFORE.search(before) and not _NEGATION_AFTER.match(after):
                yield indexes
