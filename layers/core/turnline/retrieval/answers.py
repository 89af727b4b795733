"""Decides which search hits answer a question, and which of their sentences to quote."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from turnline.language.retrieval_rules import ITEM_FACTS, FactType, RetrievalRules
from turnline.retrieval.hits import SearchHit
from turnline.retrieval.index import SearchIndex
from turnline.retrieval.passages import Passage, split_sentences
from turnline.retrieval.query import Phrase, SearchQuery
from turnline.retrieval.terms import extract_passage_terms, extract_stems, is_product_code

_BUSINESS_FACTS = frozenset({FactType.HOURS, FactType.ADDRESS, FactType.PHONE})
_SAME_WORD_STRENGTH = 0.7
_FULL_COVERAGE = 0.8
_SUFFICIENT_FITS = ((0.25, _FULL_COVERAGE), (0.42, 0.5), (0.55, 0.25), (0.68, 0.0))
"""Pairs of a minimum similarity and a minimum coverage. A passage that meets any pair answers the question."""
_MIN_TOPIC_SIMILARITY = 0.3
_MIN_RELATED_SIMILARITY = 0.25
_STRONG_SIMILARITY = 0.55
_MIN_NEAREST_SIMILARITY = 0.35
_MIN_CONTESTED_SIMILARITY = 0.43
"""For the nearest passage, if its coverage is below 0.5 and another passage's is as high."""
_PARAPHRASE_SIMILARITY = 0.7
_ROW_TITLE_COVERAGE = 0.6
_MIN_ROW_TITLE_COVERAGE = 0.3
_SAME_QUESTION_SIMILARITY = 0.85
_MIN_LEAD = 0.042
_MIN_NEAREST_LEAD = 0.063
_MAX_ROWS = 4


@dataclass(frozen=True)
class Answer:
    text: str
    hits: Sequence[SearchHit]
    is_partial: bool = False
    """It is about the right subject, but may lack what was asked."""

    @property
    def is_strong(self) -> bool:
        """It fits so closely that the question is on topic, whatever the router makes of it."""
        hit = self.hits[0]
        is_named = hit.coverage >= _FULL_COVERAGE and hit.similarity >= _MIN_NEAREST_SIMILARITY
        if hit.passage.cells and hit.title_coverage >= _ROW_TITLE_COVERAGE:
            return True
        return not self.is_partial and (is_named or hit.similarity >= _STRONG_SIMILARITY)


def select_answer(hits: Sequence[SearchHit], rules: RetrievalRules) -> Answer | None:
    """Return what can be quoted without a model's judgement. `hits` are those of one search, best first."""
    eligible = [hit for hit in _exclude_other_items(hits, rules) if _has_named_item(hit)]
    answering = [hit for hit in eligible if _is_answer(hit)]
    on_topic = (hit for hit in eligible if _is_on_topic(hit, rules))
    candidates = answering or sorted(on_topic, key=lambda hit: bool(hit.passage.cells)) or _list_nearest(eligible)
    if not candidates:
        return None
    best = candidates[0]
    if (
        best.passage.cells and best.coverage < 1
    ):  # A row that only has a similar word yields to prose that has the word.
        best = next((hit for hit in answering if not hit.passage.cells and hit.coverage == 1), best)
    if best.passage.cells:
        rows = _list_equal_rows([hit for hit in candidates if hit.passage.cells])
        if all(_has_incidental_modifier(hit, rules) for hit in rows):
            return Answer("\n".join(map(_quote_description, rows)), rows, is_partial=True)
        return Answer("\n".join(_quote_row(hit, rules) for hit in rows), rows, is_partial=not answering)
    rival = next((hit for hit in candidates if hit.passage.title != best.passage.title), None)
    is_complete = best.coverage == 1 and bool(best.term_strengths or best.stated_facts & _BUSINESS_FACTS)
    if rival and not rival.passage.cells and not is_complete and best.score - rival.score < _MIN_LEAD:
        return None
    return Answer(best.passage.text.strip(), [best], is_partial=not answering)


def list_related_hits(hits: Sequence[SearchHit], rules: RetrievalRules) -> list[SearchHit]:
    """Return the hits that may help a model to answer, best first."""
    return [
        hit
        for hit in _exclude_other_items(hits, rules)
        if _is_answer(hit) or (hit.similarity >= _MIN_RELATED_SIMILARITY and hit.coverage > 0) or hit.similarity >= 0.4
    ]


def is_general_topic(hit: SearchHit, is_prose_general: bool) -> bool:
    """Return whether a passage may answer a question about "it" without naming it, as a warranty's terms do."""
    if hit.passage.cells or not hit.query.terms:
        return False
    return hit.title_coverage >= _SAME_WORD_STRENGTH or (is_prose_general and not hit.query.fact_types & ITEM_FACTS)


def is_only_passage_on(hit: SearchHit, terms: Iterable[str], index: SearchIndex) -> bool:
    """Return whether `hit` is prose that fits the question, and the only passage that has one of `terms`."""
    unique_terms = (term for term in terms if term.isalpha() and index.get_impacts(term).count(0) == len(index) - 1)
    has_term = any(hit.term_strengths.get(term) == 1 for term in unique_terms)
    return has_term and not hit.passage.cells and hit.similarity >= _MIN_NEAREST_SIMILARITY


def find_named_subject(hits: Sequence[SearchHit], rules: RetrievalRules, is_follow_up: bool) -> str | None:
    """Return the item or topic of Knowledge that a message names. A follow-up counts only if it names a row."""
    answer = select_answer(hits, rules)
    if not answer:
        named_rows = [hit for hit in hits if hit.passage.cells and hit.title_coverage >= 0.5]
        is_item_question = any(hit.query.fact_types & ITEM_FACTS for hit in hits)
        return named_rows[0].passage.title if len(named_rows) == 1 and not is_item_question else None
    hit = answer.hits[0]
    title_terms = set(extract_stems(hit.passage.title, rules))
    if hit.passage.cells and len(answer.hits) == 1 and hit.title_coverage > 0:
        return hit.passage.title
    if is_follow_up:
        return None
    for phrase in (*hit.query.phrases, *hit.query.possessed_phrases):
        terms = [term for term in phrase if hit.term_strengths.get(term) == 1]
        if terms and (answer.hits[0].query.fact_types & ITEM_FACTS or not title_terms.isdisjoint(terms)):
            return " ".join(hit.query.words_by_term[term] for term in terms)
    return hit.passage.title if hit.query.fact_types & ITEM_FACTS and not answer.is_partial else None


def _exclude_other_items(hits: Sequence[SearchHit], rules: RetrievalRules) -> list[SearchHit]:
    """The kettle's row never answers a question about the wok, however many of its other words it has."""
    hits = [
        hit
        for hit in hits
        if all(hit.term_strengths.get(term) == 1 for code in hit.query.product_codes for term in code)
        and (not hit.subject.terms or _has_subject(hit))
    ]
    strengths = [_get_head_strength(hit, rules) for hit in hits]
    best_strength = max(strengths, default=0)
    if best_strength < _SAME_WORD_STRENGTH:
        return hits
    return [hit for hit, each in zip(hits, strengths, strict=True) if not hit.passage.cells or each == best_strength]


def _has_subject(hit: SearchHit) -> bool:
    terms = hit.subject.terms
    if hit.passage.cells:
        return hit.compute_coverage(terms) >= _FULL_COVERAGE
    return hit.compute_coverage(terms) >= 0.5 and hit.term_strengths[terms[0]] >= _SAME_WORD_STRENGTH


def _get_head_strength(hit: SearchHit, rules: RetrievalRules) -> float:
    """Return how closely the question names the head noun of a row's title: "kettle" in "Blue kettle"."""
    head_terms = extract_stems(rules.get_head_word(hit.passage.title), rules) if hit.passage.cells else []
    return max((each.get(term, 0) for term in head_terms for each in hit.similar_terms.values()), default=0)


def _has_named_item(hit: SearchHit) -> bool:
    query = hit.query
    if not query.fact_types & ITEM_FACTS or (hit.similarity >= _SAME_QUESTION_SIMILARITY and not hit.passage.cells):
        return True
    if FactType.PRICE in query.fact_types - hit.stated_facts:
        return False
    return not query.terms or bool(hit.subject.terms) or _has_phrase(hit, query)


def _has_phrase(hit: SearchHit, query: SearchQuery) -> bool:
    """Return whether the passage has the item that `query` names first, or one that is the person's own."""
    is_own_item = hit.title_coverage >= _FULL_COVERAGE and any(
        hit.term_strengths.get(phrase[-1], 0) >= _SAME_WORD_STRENGTH for phrase in query.possessed_phrases
    )
    return is_own_item or any(_is_phrase_matched(hit, each) for each in (*query.phrases[:1], *query.possessed_phrases))


def _is_phrase_matched(hit: SearchHit, phrase: Phrase) -> bool:
    """Every modifier must match, since a "deep cleaning" is not a "cleaning". The last word may be a paraphrase."""
    is_quantity = len(phrase) == 2 and phrase[0].isdigit()
    *modifiers, head = (hit.term_strengths.get(term, 0) for term in phrase[is_quantity:])
    is_paraphrase = modifiers == [1] and (head > 0 or hit.similarity >= _PARAPHRASE_SIMILARITY)
    return is_paraphrase or min(*modifiers, head, 1) >= _SAME_WORD_STRENGTH


def _has_incidental_modifier(hit: SearchHit, rules: RetrievalRules) -> bool:
    """A kettle that "works on gas and electric" is no "electric kettle": that sentence does not say what it is."""
    if not hit.query.fact_types & ITEM_FACTS or not hit.query.phrases:
        return False
    *modifiers, head = hit.query.phrases[0]
    descriptions = (split_sentences(text) for header, text in hit.passage.cells if not header)
    sentence_terms = [set(extract_passage_terms(each, rules)) for sentences in descriptions for each in sentences[1:]]
    incidental_counts = Counter(term for terms in sentence_terms if head not in terms for term in terms)
    passage_counts = Counter(extract_passage_terms(f"{hit.passage.title} {hit.passage.text}", rules))
    return any(0 < incidental_counts[term] == passage_counts[term] for term in modifiers)


def _is_answer(hit: SearchHit) -> bool:
    query = hit.query
    if query.fact_types & _BUSINESS_FACTS & hit.stated_facts and not hit.passage.cells:
        return hit.similarity >= _MIN_TOPIC_SIMILARITY or not query.terms
    if not hit.term_strengths:
        if query.fact_types - {FactType.OFFER}:  # "What do you charge?" has an answer only if there is one price.
            return hit.has_asked_facts and (
                hit.is_only_source or (hit.optional_match_count > 0 and hit.similarity >= 0.45)
            )
        return hit.similarity >= (_MIN_TOPIC_SIMILARITY if hit.optional_match_count else _STRONG_SIMILARITY)
    if hit.passage.cells and not _is_row_named(hit):
        return False
    if query.fact_types & ITEM_FACTS:
        return hit.has_asked_facts and _has_named_item(hit)
    if hit.passage.cells or hit.subject.terms:
        return hit.has_asked_facts and (hit.compute_coverage(query.terms) >= 0.5 and hit.coverage >= 0.65)
    fits = _SUFFICIENT_FITS if hit.has_asked_facts else _SUFFICIENT_FITS[-2:]
    return any(hit.similarity >= similarity and hit.coverage >= coverage for similarity, coverage in fits)


def _is_row_named(hit: SearchHit) -> bool:
    """Loosely similar words do not suffice, because the encoder also relates opposites such as "gas" and "electric"."""
    strengths = hit.term_strengths.values()
    has_synonyms = min(strengths) >= _SAME_WORD_STRENGTH and hit.similarity >= _MIN_NEAREST_SIMILARITY
    has_title_word = hit.title_coverage >= _MIN_ROW_TITLE_COVERAGE
    return 1 in strengths or has_synonyms or has_title_word or hit.similarity >= _STRONG_SIMILARITY


def _is_on_topic(hit: SearchHit, rules: RetrievalRules) -> bool:
    is_named = max(hit.title_coverage, _get_head_strength(hit, rules)) >= _FULL_COVERAGE
    return bool(hit.term_strengths) and is_named and hit.similarity >= _MIN_TOPIC_SIMILARITY


def _list_nearest(hits: Sequence[SearchHit]) -> list[SearchHit]:
    """Return the best passage of prose, if it is clearly ahead and has the meaning or a rare word of the question."""
    prose = [hit for hit in hits if not hit.passage.cells and hit.has_asked_facts and hit.term_strengths]
    if not prose or (len(prose) > 1 and prose[0].score - prose[1].score < _MIN_NEAREST_LEAD):
        return []
    best = prose[0]
    has_word = 1 in best.term_strengths.values() and best.similarity + best.coverage >= 0.75
    # A sum of money in a passage that is only near would be taken for the answer.
    rivals = (hit for hit in hits if hit is not best and 1 in hit.term_strengths.values())
    is_contested = best.coverage < 0.5 and any(hit.coverage >= best.coverage for hit in rivals)
    min_similarity = _MIN_CONTESTED_SIMILARITY if is_contested else _MIN_NEAREST_SIMILARITY
    is_near = best.similarity >= min_similarity and not best.query.fact_types & ITEM_FACTS
    return [best] if is_near or has_word else []


def _list_equal_rows(rows: Sequence[SearchHit]) -> list[SearchHit]:
    """Return the rows that fit as well as the best: "a haircut" is each of three, and "men's haircut" is one."""
    best_coverage = max(row.coverage for row in rows)
    rows = [row for row in rows if row.coverage == best_coverage]
    if whole_titles := [row for row in rows if row.title_coverage == 1]:
        longest = max(len(row.passage.title) for row in whole_titles)
        return [row for row in whole_titles if len(row.passage.title) == longest][:_MAX_ROWS]
    return [row for row in rows if row.title_coverage > 0][:_MAX_ROWS] or rows[:_MAX_ROWS]


def _quote_row(hit: SearchHit, rules: RetrievalRules) -> str:
    """Return the row's title and the cells that were asked for, or else all that a customer would want."""
    passage, fact_types = hit.passage, hit.query.fact_types - {FactType.OFFER}
    title_terms = set(extract_passage_terms(passage.title, rules))
    aspects = [term for term in hit.query.terms if title_terms.isdisjoint(hit.similar_terms[term])]
    aspect_terms = {similar for term in aspects for similar in hit.similar_terms[term]}
    prose = [sentence for header, sentence in passage.cells if not header]
    cell_terms = {sentence: set(extract_passage_terms(sentence, rules)) for _, sentence in passage.cells}
    asked = [each for each, terms in cell_terms.items() if terms & fact_types and each not in prose]
    if hit.query.product_codes or not asked:
        asked += [
            each for each, terms in cell_terms.items() if terms & (aspect_terms | fact_types) and each not in asked
        ]
    if hit.query.product_codes and not fact_types:
        asked = list(cell_terms)
    without_codes = [each for each, terms in cell_terms.items() if each in prose or not _is_code(each, rules)]
    if aspects and hit.subject.terms:  # A price that was not asked for could be taken for the answer.
        without_codes = prose or [each for each in without_codes if FactType.PRICE not in cell_terms[each]]
    selected = asked or (prose if aspects else []) or without_codes
    return _get_row_heading(passage) + " ".join(each for each in cell_terms if each in selected)


def _quote_description(hit: SearchHit) -> str:
    return _get_row_heading(hit.passage) + " ".join(sentence for header, sentence in hit.passage.cells if not header)


def _get_row_heading(row: Passage) -> str:
    return row.text.partition(row.cells[0][1])[0]


def _is_code(sentence: str, rules: RetrievalRules) -> bool:
    """Return whether a cell holds one identifier, such as "SKU: AB-1042"."""
    value = sentence.partition(": ")[2]
    return " " not in value and any(map(is_product_code, extract_stems(value, rules)))
