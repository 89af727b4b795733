"""Large items are stored compressed, and open again whole."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.console import Console
from support.providers import Phone
from support.reference import REFERENCE
from support.storage import scan_tables
from turnline.store import partitions
from turnline.store.compression import MAX_UNCOMPRESSED_BYTES, decode_data, encode_data
from turnline.store.table import call_dynamodb
from turnline_infra.local.chat import Chat

STORED_TEXT = '{"stages":[{"stage":1,"name":"What came in","summary":"Añadir 📅"}]}'
STORED_BYTES = bytes.fromhex("78bbc3f8dc1c23375b1cde08b4a548e1c3fcc9adc066792d005a5b1959")


def test_stored_data_still_opens():
    """zlib stores the dictionary's checksum, so any change to the dictionary fails this test."""
    assert decode_data({"B": STORED_BYTES}) == STORED_TEXT


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.text(min_size=1), st.integers(1, 2000))
def test_any_text_is_decoded_unchanged(text, repeat_count):
    assert decode_data(encode_data(text * repeat_count)) == text * repeat_count


@pytest.mark.parametrize(("size", "attribute_type"), [(MAX_UNCOMPRESSED_BYTES, "S"), (MAX_UNCOMPRESSED_BYTES + 1, "B")])
def test_only_large_data_is_compressed(size, attribute_type):
    assert list(encode_data("x" * size)) == [attribute_type]


@pytest.mark.parametrize("resource", ["turns", "transcript"])
def test_a_page_is_limited_by_its_decompressed_size(stack, monkeypatch, resource):
    monkeypatch.setattr(partitions, "MAX_PAGE_BYTES", 6000)
    anchor = [Chat(stack).say(f"{index} " + "la " * 1000).anchor for index in range(4)][-1]
    console, path = Console(stack), f"conversations/{anchor}/{resource}"

    pages = [console.get(path)]
    while cursor := pages[-1]["next"]:
        pages.append(console.get(path, cursor=cursor))

    assert len(pages) >= 2
    assert sorted(item["sequence"] for page in pages for item in page["items"]) == [1, 2, 3, 4]


def test_a_turn_record_is_stored_in_under_half_of_its_size(stack):
    Phone(stack, "rbm").say(REFERENCE[0][0])

    store = stack.runtime.store
    [stored] = call_dynamodb(store, "scan", TableName=store.turns.name)["Items"]
    [decompressed] = [item for item in scan_tables(stack.runtime) if item["pk"] == stored["pk"]]
    assert REFERENCE[0][1] in decompressed["data"]["S"]
    assert len(stored["data"]["B"]) < len(decompressed["data"]["S"]) / 2
