"""The fast path for North American numbers agrees with phonenumbers."""

from itertools import product

import pytest

from turnline.channels.addresses import normalise_phone


@pytest.mark.parametrize("region", ["US", "CA", "GB", "MX"])
def test_a_leading_space_which_bypasses_the_fast_path_changes_no_result(region):
    parts = (
        ("", "+1", "+1 ", "1"),
        ("212", "(800)", "(999", "011"),
        ("", " ", "."),
        ("555", "155"),
        ("0142", "-0142", "014"),
    )

    for text in map("".join, product(*parts)):
        assert normalise_phone(text, region) == normalise_phone(f" {text}", region), text
