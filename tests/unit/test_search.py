import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.knowledge import build_row, find_answer, list_answer_sources, list_related_titles
from turnline.language.pack import get_language_pack
from turnline.retrieval.index import SearchIndex
from turnline.retrieval.passages import Passage
from turnline.retrieval.terms import extract_stems
from turnline_infra.compiler.passage_splitter import split_passages

CLINIC = """\
# Treatments

## Laser resurfacing
Laser resurfacing smooths fine lines, acne scars and sun damage. A session takes 45 minutes and costs $350.

The laser feels like a warm snap. We apply numbing cream, so discomfort is mild. You wear eye shields throughout.

Expect redness for three days. Avoid the sun for two weeks and wear SPF 50.

## Facials
Our signature facial cleanses and hydrates. It is $120 for 60 minutes.

## Chemical peels
A light peel evens out tone. From $150. Not suitable during pregnancy or within six months of surgery.

# Visiting
## Getting here
We are at 12 Orchard Street, New York. There is parking behind the building.

## Our week
Monday to Friday, 9am to 6pm.

## Cancelling
Give us 24 hours' notice to cancel or move an appointment.

## Paying
We take cards and cash. We do not bill insurance.
"""
CLINIC_PASSAGES = split_passages(CLINIC, "clinic.md")
SHOP_PASSAGES = tuple(
    build_row(line, name, SKU=sku, Price=price)
    for line, (sku, name, price) in enumerate(
        [
            ("AB-1042", "Blue kettle", "24.50"),
            ("AB-1043", "Red kettle", "26"),
            ("CD-1042", "Café press 500ml", "18"),
            ("ZZ-9999", "Garden chair", "80"),
            ("10-552", "Cotton T-shirt", "12"),
        ],
        2,
    )
)
SEEDED_SETTINGS = settings(max_examples=60, derandomize=True, deadline=None)


def test_terms_are_folded_and_stemmed_without_stop_words():
    rules = get_language_pack("en-US").retrieval_rules

    assert extract_stems("The CAFÉ’s kettles are boiling", rules) == ["cafe", "kettl", "boil"]
    assert extract_stems("cafe kettle boil", rules) == ["cafe", "kettl", "boil"]


@pytest.mark.parametrize(
    ("question", "expected_text"),
    [
        ("does the laser hurt?", "discomfort"),
        ("Yes, but does it hurt?", "discomfort"),
        ("I was wondering whether the laser hurts, I'm a bit nervous", "discomfort"),
        ("is lazer painful", "discomfort"),
        ("how much is a facial", "$120"),
        ("how long does a facail take", "60 minutes"),
        ("how much does laser cost for acne scars on my cheeks", "$350"),
        ("where are you?", "Orchard"),
        ("where can I park", "parking"),
        ("what are your hours", "9am"),
        ("are you open on saturdays?", "9am"),
        ("can I get a peel while pregnant", "pregnancy"),
        ("do you accept credit cards", "cards"),
        ("what's your cancellation policy", "notice"),
        ("spf50", "SPF 50"),
    ],
)
def test_a_question_finds_the_passage_that_answers_it(question, expected_text):
    assert expected_text in find_answer(CLINIC_PASSAGES, question).text


@pytest.mark.parametrize(
    "question",
    [
        "do you sell pizza?",
        "how much is a pizza",
        "do you do laser eye surgery for dogs",
        "do you do laser eye surgery",
        "do you sell laser printers",
        "where is my order",
        "do you sell lager",
        "thanks",
        "",
    ],
)
def test_nothing_is_returned_when_nothing_fits(question):
    assert list_answer_sources(CLINIC_PASSAGES, question) == []


def test_a_model_is_also_given_passages_that_only_share_the_subject():
    assert "Laser" in list_related_titles(CLINIC_PASSAGES, "laser on dark skin?")[0]
    assert list_related_titles(CLINIC_PASSAGES, "who won the world cup") == []


def test_pasted_spaces_and_split_accents_read_as_plain_ones():
    assert split_passages("#\xa0Cafe\u0301\nOpen.", "a.md") == [Passage("a.md:2", "Café", "Open.")]


@pytest.mark.parametrize(
    ("query", "line"),
    [
        *((spelling, 2) for spelling in ("AB-1042", "ab1042", "AB 1042", "price of ab–1042?")),
        ("cafe press 500 ml", 4),
        ("10-552", 6),
        ("t shirts", 6),
        ("tshirt", 6),
    ],
)
def test_a_product_is_found_however_it_is_spelled(query, line):
    assert list_answer_sources(SHOP_PASSAGES, query) == [f"shop.csv:{line}"]


@pytest.mark.parametrize("query", ["AB-9999", "how much is blue kettle AB-1044", "garden hose", "10-553"])
def test_a_near_miss_is_not_offered_as_the_product(query):
    assert list_answer_sources(SHOP_PASSAGES, query) == []


def test_the_best_row_is_found_among_hundreds_that_share_each_word():
    colors, products = ["red", "green", "blue"], ["mug", "bowl", "plate", "jug"]
    rows = [build_row(n, f"{colors[n % 3]} {products[n % 4]}", "Steel." if n % 12 else "Glass.") for n in range(600)]
    rows.append(build_row("expected", "blue jug", "Glass, with a cork lid and a long handle."))

    assert list_answer_sources(rows, "blue glass jug") == ["shop.csv:expected"]


def test_empty_knowledge_has_no_answer():
    assert find_answer([], "anything at all") is None


def test_an_index_of_another_format_is_refused():
    with pytest.raises(ValueError, match="Compile the agent again"):
        SearchIndex.from_json('{"format": 0}')


@SEEDED_SETTINGS
@given(st.lists(st.sampled_from(CLINIC.split()) | st.text(max_size=8), max_size=60).map(" ".join))
def test_any_answer_quotes_a_passage_whole(query):
    answer = find_answer(CLINIC_PASSAGES, query)

    assert answer is None or answer.text in [passage.text for passage in CLINIC_PASSAGES]


def test_headings_become_titles_and_sources_carry_the_line():
    text = "Shop\n====\n\n## Returns ##\nWithin 30 days.\n\nCan I swap?\n\nYes.\n\n## Closed in August\n"

    assert split_passages(text, "faq.md") == [
        Passage("faq.md:5", "Shop > Returns", "Within 30 days."),
        Passage("faq.md:7", "Shop > Returns", "Can I swap?\n\nYes."),
        Passage("faq.md:11", "Shop > Closed in August", "Closed in August"),
    ]


def test_a_long_paragraph_is_cut_between_sentences():
    passages = split_passages("The kettle boils quickly. " * 10, "a.txt", size=60)

    assert {passage.text for passage in passages} == {"The kettle boils quickly. The kettle boils quickly."}


@SEEDED_SETTINGS
@given(
    st.lists(st.sampled_from(["# ", "## ", "\n", "\n\n", "\r\n", "\n---\n", "\n```\n", "? ", ". ", ": ", None])),
    st.integers(8, 200),
)
def test_no_word_is_dropped_and_no_passage_is_too_long(parts, size):
    words = [f"w{position}x" for position, part in enumerate(parts) if part is None]
    passages = split_passages("".join(part or f"w{position}x " for position, part in enumerate(parts)), "a.md", size)

    indexed_text = " ".join(f"{passage.title} {passage.text}" for passage in passages)
    assert [word for word in words if word not in indexed_text] == []
    assert all(0 < len(passage.text) <= size for passage in passages)


def test_a_question_about_one_product_is_not_answered_with_anothers_row():
    rows = {"Steel wok": "Wash by hand.", "Mug": "Dishwasher safe.", "Apron": "Linen.", "Tray": "Oak."}
    passages = [build_row(line, title, text) for line, (title, text) in enumerate(rows.items(), 2)]

    assert "Mug" not in list_related_titles(passages, "is the wok dishwasher safe?")
    assert find_answer(passages, "is the wok dishwasher safe?").text == "Steel wok. Wash by hand."
    assert find_answer(passages, "what is dishwasher safe?").text == "Mug. Dishwasher safe."
