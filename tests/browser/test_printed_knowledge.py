"""Knowledge reads a PDF that Chromium printed."""

import pytest

from support.documents import read_passages

ANSWER = "Orders placed before noon leave the shop on the same day, and the courier sends a tracking link. " * 3


@pytest.mark.parametrize("question_tag", ["h3", "b", "span"])
def test_a_printed_faq_gives_one_passage_per_question(page, tmp_path, question_tag):
    pairs = [(f"When does parcel {number} arrive?", f"{ANSWER}It takes {number} days.") for number in range(30)]
    template = "<div><{0}>{1}</{0}></div><p>{2}</p>"
    page.set_content("<title>Shop</title>" + "".join(template.format(question_tag, *pair) for pair in pairs))
    content = page.pdf(display_header_footer=True, margin=dict.fromkeys(("top", "bottom", "left", "right"), "2cm"))

    passages = read_passages(tmp_path, {"faq.pdf": content})

    assert [(title, " ".join(text.split())) for _, title, text in passages] == pairs
    assert passages[0][0] == "faq.pdf:page 1" != passages[-1][0]


@pytest.mark.parametrize("cell_style", ["border: 1px solid", "padding: 4px 12px"])
def test_a_printed_table_has_the_same_rows_as_its_html(page, tmp_path, cell_style):
    rows = "".join(f"<tr><td>Box {number}<td>{ANSWER[: number * 3]}.<td>${number}" for number in range(2, 60))
    html = f"""<style>table {{ border-collapse: collapse }} tr {{ break-inside: avoid }} td {{ {cell_style} }}</style>
        <h1>Stock</h1><table><thead><tr><th>Name<th>Description<th>Price<tbody>{rows}</table>"""
    page.set_content(html)

    passages = [passage[1:] for passage in read_passages(tmp_path, {"a.html": html, "b.pdf": page.pdf()})]

    assert passages[58:] == passages[:58]
