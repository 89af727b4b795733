"""A number in a representative's name, as in "Chair 11", is not taken for that representative on its own."""

from datetime import time

import pytest

from support.mia import MONDAY
from turnline.language.context import LanguageContext
from turnline.language.selection import analyze_text


@pytest.mark.parametrize(("text", "expected"), [("Friday at 11", None), ("Chair 10 on Friday at 11", "Chair 10")])
def test_a_number_alone_is_a_time(text, expected):
    constraint = analyze_text(text, LanguageContext(MONDAY, "en-US", ("Chair 10", "Chair 11"))).parse_time()

    assert (constraint.time, constraint.representative) == (time(11), expected)
