"""The English implementation of `RetrievalRules`, whose members are documented there."""

import re
from collections.abc import Sequence
from functools import cache
from importlib import resources

from turnline.language.en import search_vocabulary
from turnline.language.en.spelling import normalize_word
from turnline.language.en.stemming import stem_words
from turnline.language.en.typos import list_corrections
from turnline.language.retrieval_rules import FactType, Intent, ReplyClass
from turnline.text_folding import fold_for_search

_QUESTION_PATTERNS = {
    fact_type: re.compile(rf"\b(?:{pattern})\b") for fact_type, pattern in search_vocabulary.QUESTION_PATTERNS.items()
}
_PASSAGE_PATTERNS = {
    fact_type: re.compile(pattern) for fact_type, pattern in search_vocabulary.PASSAGE_PATTERNS.items()
}
_CONTRACTION = re.compile(r"'(?:s|d|m|ll|re|ve)$|'")
_TITLE_SEPARATOR = re.compile(r"\b(?:and|or)\b|[,:&/>()]| - ")
_NAME_SUFFIX = re.compile(r"(?:,| [(\d-]| (?:with|for|in|of) ).*")
_WORD = re.compile(r"\b[a-z][a-z']*\b")
_BARE_AGE = re.compile(
    r"\b(?:i'?m|i am|s?he(?:'?s| is)|(?:son|daughter|kid|child) is)(?: only| just| almost)? \d\d?"
    r"(?=$|[,.?!](?!\d)| (?:is|can|do|and|but|so)\b)"
)
_DESCRIPTION_SUBJECT = re.compile(r"^(?:when )?(?:(?:the|a) (?:person|customer|client|patient|user)|someone|they) ")
_DESCRIPTION_ALTERNATIVE = re.compile(r",? or (?=\w+s\b|it\b)|, (?=(?:asks|wants|has|is|says|needs|\w+ains)\b)")
_TOPIC_SEPARATOR = re.compile(r"[,.]|\b(?:or|and|with|about|an?|the|for|has|wants|needs|asks)\b")
_FIRST_PERSON_VERBS = {"wants": "i want", "needs": "i need", "has": "i have", "is": "i am", "asks": "", "says": ""}


class EnglishRetrievalRules:
    stop_words = search_vocabulary.STOP_WORDS
    filler_terms = frozenset(stem_words(list(search_vocabulary.FILLER)))
    modifier_fillers = frozenset(stem_words(list(search_vocabulary.MODIFIER_FILLER)))
    articles = frozenset({"a", "an"})
    possessives = search_vocabulary.POSSESSIVES
    other_option_terms = frozenset({"other", "else"})
    test_message_terms = frozenset({"test", "ping", "messag", "text", "sms"})

    stem_words = staticmethod(stem_words)
    list_corrections = staticmethod(list_corrections)

    def translate_text(self, text: str) -> str:
        return text

    def strip_contraction(self, word: str) -> str:
        return _CONTRACTION.sub("", word)

    def find_stated_facts(self, folded_text: str) -> set[FactType]:
        return {fact_type for fact_type, pattern in _PASSAGE_PATTERNS.items() if pattern.search(folded_text)}

    def find_asked_facts(self, folded_question: str) -> tuple[set[FactType], str]:
        fact_types, remainder = set(), re.sub(r"\bhw\b", "how", folded_question).rstrip("?!. ")
        for fact_type, pattern in _QUESTION_PATTERNS.items():
            remainder, match_count = pattern.subn(",", remainder)
            if match_count:
                fact_types.add(fact_type)
        return fact_types, remainder

    def get_head_word(self, name: str) -> str:
        return _NAME_SUFFIX.sub("", name).rpartition(" ")[2]

    def split_title(self, folded_title: str) -> list[str]:
        return _TITLE_SEPARATOR.split(folded_title)

    def expand_abbreviations(self, text: str) -> str:
        return _WORD.sub(_expand_word, _BARE_AGE.sub(r"\g<0> years old", fold_for_search(text)))

    def list_examples(self, label: Intent | ReplyClass) -> Sequence[str]:
        return _read_example_lines(label)

    def list_common_questions(self) -> dict[str, list[str]]:
        entries = (line.split(": ") for line in _read_example_lines("topics"))
        return {
            term: questions.split(" | ")
            for words, questions in entries
            for term in stem_words(words.replace("-", "").split())
        }

    def list_topics(self, description: str) -> list[str]:
        phrases = (phrase.split() for phrase in _TOPIC_SEPARATOR.split(description.lower())[1:])
        return [" ".join(words) for words in phrases if 0 < len(words) <= 2 and self.stop_words.isdisjoint(words)]

    def convert_description(self, description: str) -> list[str]:
        predicate = _DESCRIPTION_SUBJECT.sub("", description.lower().rstrip("."))
        alternatives = (part.partition(" ") for part in _DESCRIPTION_ALTERNATIVE.split(predicate))
        return [f"{_FIRST_PERSON_VERBS.get(verb, verb)} {rest}".strip() for verb, _, rest in alternatives]


@cache
def _read_example_lines(name: str) -> Sequence[str]:
    return (resources.files(__package__) / "examples" / f"{name}.txt").read_text("utf-8").splitlines()


def _expand_word(match: re.Match[str]) -> str:
    word = match[0].replace("'", "")
    expanded = normalize_word(word)
    # The grammars' forms of numbers and of "btw" suit a time, but not a sentence.
    return match[0] if expanded in (word, "between") or expanded[0].isdigit() else expanded
