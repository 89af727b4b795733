import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.replies import MONDAY, SEEDED, load_replies
from turnline.language.analysis import ConfirmationAnswer, ConsentRequest
from turnline.language.en.confirmation import parse_confirmation
from turnline.language.en.consent import parse_consent_request
from turnline.language.en.time_parser import parse_time_constraint
from turnline.language.selection import analyze_text


def parse_consent_kind(text):
    word = analyze_text(text, MONDAY).consent_request
    return word and word.kind


def test_a_request_to_stop_is_found_in_plain_language():
    assert [text for text in load_replies("stop") if parse_consent_kind(text) != "stop"] == []


def test_a_near_miss_changes_no_consent():
    assert [text for text in load_replies("not_stop") if parse_consent_kind(text)] == []


def test_an_ordinary_reply_changes_no_consent():
    texts = [text for name in ("yes", "no", "moments", "ranges", "not_wishes", "names") for text in load_replies(name)]

    assert [text for text in texts if parse_consent_kind(text.split(" = ")[0])] == []


@SEEDED
@given(
    st.sampled_from(["stop", "quit", "end", "revoke", "opt out", "cancel", "unsubscribe"]),
    st.sampled_from([str.lower, str.upper, str.title, " ".join]),
    *[st.text(" \n.!?,*\"'“”-_()\u200b\xa0", max_size=4)] * 2,
)
def test_a_legal_keyword_counts_in_any_case_or_punctuation(keyword, case, prefix, suffix):
    assert parse_consent_request(prefix + case(keyword) + suffix) == ConsentRequest("stop", keyword)


@SEEDED
@given(
    st.sampled_from(load_replies("yes") + load_replies("no")),
    st.sampled_from(["Stop texting me", "I don't want your messages", "Take me off the list", "Please stop"]),
)
def test_a_request_counts_before_or_after_anything_else(other, request):
    assert parse_consent_kind(f"{other}. {request}") == parse_consent_kind(f"{request}. {other}") == "stop"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *[("START", "start"), ("unstop", "start"), ("please start the texts again", "start"), ("yes", None)],
        *[("opt me back in", "start"), ("Help!", "help"), ("ayuda", "help"), ("help please", "help")],
    ],
)
def test_start_and_help_are_the_whole_message(text, expected):
    assert parse_consent_kind(text) == expected


@pytest.mark.parametrize("verb", ["Liked", "Loved", "Laughed at", "Reacted 👍 to", "👍 to", "Le encanta", "A aimé"])
@pytest.mark.parametrize("quoted_text", ["Friday at 3? Reply YES", "To stop these texts, reply STOP"])
def test_a_reaction_quotes_our_words_and_says_nothing(verb, quoted_text):
    text = f"{verb} “{quoted_text}”"

    assert (parse_consent_kind(text), parse_confirmation(text, MONDAY), parse_time_constraint(text, MONDAY).found) == (
        None,
        ConfirmationAnswer("unclear"),
        False,
    )
