"""What a language supplies for recognizing questions and statements about a person's own details."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class DetailTerms:
    """Each string is a regular expression for folded text."""

    nouns: Mapping[str, str]
    """By detail: `email`, `address`, `name`, `phone`, `birth_date` and `data`."""
    modifier: str
    """The words that may precede a noun, such as "home"."""
    possessive: str
    """The first person's, such as "my"."""
    determiner: str
    pronoun: str
    why: str
    need_phrase: str
    """What follows `why`, such as "do you need"."""
    other_purpose_questions: tuple[str, ...]
    """Other forms of the question. `{need_phrase}` and `{object}` stand for those patterns."""
    closing_word: str
    """The words that may end a question without changing it."""
    bare_purpose_question: str
    data_use_verb: str
    """The words before a person's detail in a question about how it is held."""
    privacy_statement: str
    data_use_statement: str
    """A business's statement up to the detail, such as "we keep your"."""
    surname_label: str
