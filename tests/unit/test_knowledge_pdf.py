"""Knowledge reads PDF files."""

import pytest
from reportlab.lib.pdfencrypt import StandardEncryption

from support.documents import build_pdf, build_text_lines, draw_scan, read_passages

BOLD = "Helvetica-Bold"


def read_pdf(directory, *pages, **canvas_options):
    return read_passages(directory, {"a.pdf": build_pdf(*pages, **canvas_options)})


def read_texts(directory, *pages):
    return [text for _, _, text in read_pdf(directory, *pages)]


def test_wrapped_lines_are_joined_under_their_headings(tmp_path):
    page = [
        (72, 730, "Guide", BOLD, 20),
        (72, 700, "Parking", BOLD, 14),
        *build_text_lines(
            680, "The car park behind the shop is free on", "Sundays and costs two dollars an hour", "otherwise."
        ),
        *build_text_lines(630, "12 Quay Street", "Falmouth"),
    ]

    assert read_pdf(tmp_path, page, [(72, 700, "Returns", BOLD, 14), (72, 680, "# 1 rule: keep the receipt.")]) == [
        (
            "a.pdf:page 1",
            "Guide > Parking",
            "The car park behind the shop is free on Sundays and costs two dollars an hour otherwise.",
        ),
        ("a.pdf:page 1", "Guide > Parking", "12 Quay Street\nFalmouth"),
        ("a.pdf:page 2", "Guide > Returns", "# 1 rule: keep the receipt."),
    ]


def test_running_headers_are_dropped_and_a_sentence_continues_on_the_next_page(tmp_path):
    bodies = ["Refunds are paid within", "five days.", "Gift cards never expire."]
    pages = [
        [(72, 810, "Shop handbook"), (72, 700, body), (72, 30, "Revised 2027"), (480, 30, f"Page {number} of 3")]
        for number, body in enumerate(bodies, 1)
    ]

    assert read_pdf(tmp_path, *pages) == [
        ("a.pdf:page 1", "", "Refunds are paid within five days."),
        ("a.pdf:page 3", "", "Gift cards never expire."),
    ]


def test_a_numbered_heading_at_the_top_of_each_page_is_kept(tmp_path):
    pages = [[(72, 790, f"Room {number}", BOLD), (72, 700, "It sleeps two.")] for number in (1, 2, 3)]

    assert [title for _, title, _ in read_pdf(tmp_path, *pages)] == ["Room 1", "Room 2", "Room 3"]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (("Each delivery is free. Book a deliv-", "ery online."), "Each delivery is free. Book a delivery online."),
        (("We use a well-", "known courier."), "We use a well-known courier."),
        (("The part number is AB-", "1042."), "The part number is AB-1042."),
        (("We guar-", "antee punc-", "tual collec-", "tions."), "We guarantee punctual collections."),
    ],
)
def test_a_hyphen_at_a_line_end_is_removed_only_from_a_split_word(tmp_path, lines, expected):
    assert read_texts(tmp_path, build_text_lines(700, *lines)) == [expected]


@pytest.mark.parametrize("font", ["Helvetica", BOLD])
@pytest.mark.parametrize(("question_label", "answer_label"), [("", ""), ("Q: ", "A: "), ("1. ", "")])
def test_each_question_is_the_title_of_one_passage(tmp_path, font, question_label, answer_label):
    page = [
        (72, 700, f"{question_label}Do you deliver?", font),
        (72, 688, f"{answer_label}Yes, on Fridays."),
        (72, 664, "Orders close at noon."),
        (72, 652, f"{question_label}Can I park?", font),
        (72, 640, f"{answer_label}Behind the shop."),
    ]

    assert read_pdf(tmp_path, page) == [
        ("a.pdf:page 1", "Do you deliver?", "Yes, on Fridays.\nOrders close at noon."),
        ("a.pdf:page 1", "Can I park?", "Behind the shop."),
    ]


def test_columns_of_prose_are_read_one_after_the_other(tmp_path):
    left, right = ([f"{side} column, line {index} of the text" for index in range(8)] for side in ("left", "right"))

    texts = read_texts(tmp_path, build_text_lines(700, *left) + build_text_lines(700, *right, x=320))

    assert texts == [" ".join(left + right)]


def test_a_table_keeps_its_header_on_the_next_page(tmp_path):
    first_page = [
        *((x, 700, text, BOLD) for x, text in ((72, "Name"), (200, "Colour"), (300, "Price"))),
        *build_text_lines(680, "Kettle with a", "whistle"),
        *((200, 680, "Blue"), (300, 680, "$25")),
    ]

    assert read_pdf(tmp_path, first_page, [(72, 700, "Mug"), (300, 700, "$4")]) == [
        ("a.pdf:page 1", "Kettle with a whistle", "Kettle with a whistle. Colour: Blue. Price: $25."),
        ("a.pdf:page 2", "Mug", "Mug. Price: $4."),
    ]


def test_a_narrow_column_gap_is_recognised_from_the_neighbouring_row(tmp_path):
    page = [(72, 700, "Tuesday to Friday"), (156, 700, "9:00-17:00"), (72, 686, "Monday"), (156, 686, "Closed")]

    assert read_texts(tmp_path, page) == ["Tuesday to Friday. 9:00-17:00.", "Monday. Closed."]


@pytest.mark.parametrize("font", ["Helvetica", BOLD])
def test_a_menu_item_has_its_price_and_description(tmp_path, font):
    page = [
        *((72, 700, "Fish pie", font), (400, 700, "$14", font), (72, 688, "Haddock under mashed potato")),
        *((72, 664, "Soup", font), (400, 664, "$6", font), (72, 652, "Leek and potato")),
        (72, 600, f"Scone {'.' * 60} $3"),
    ]

    assert read_texts(tmp_path, page) == [
        "Fish pie. $14. Haddock under mashed potato.",
        "Soup. $6. Leek and potato.",
        "Scone. $3.",
    ]


def draw_invisible_text(canvas):
    text = canvas.beginText(72, 500)
    text.setTextRenderMode(3)
    text.textLine("Invisible text.")
    canvas.drawText(text)


def test_watermarks_comments_and_invisible_text_are_skipped(tmp_path):
    page = [
        (72, 700, "Visible text."),
        (700, 700, "Outside the page."),
        lambda canvas: canvas.textAnnotation("Comment", Rect=(72, 600, 200, 620)),
        lambda canvas: canvas.saveState(),
        draw_invisible_text,
        lambda canvas: (canvas.restoreState(), canvas.rotate(45), canvas.drawString(400, 100, "DRAFT")),
    ]

    assert read_texts(tmp_path, page) == ["Visible text."]


def test_an_ocr_layer_is_read_and_a_blank_page_is_not_a_scan(tmp_path):
    assert read_texts(tmp_path, [draw_scan, draw_invisible_text], []) == ["Invisible text."]


def test_rotated_text_is_read(tmp_path):
    page = [lambda canvas: canvas.rotate(90), *build_text_lines(-200, "We open at nine on", "weekdays.", x=200)]

    assert read_texts(tmp_path, page) == ["We open at nine on weekdays."]


def test_a_pdf_that_opens_without_a_password_is_read(tmp_path):
    encryption = StandardEncryption("", ownerPassword="owner", canModify=0)

    assert read_pdf(tmp_path, [(72, 700, "We open at nine.")], encrypt=encryption)[0][2] == "We open at nine."


def test_a_header_that_names_the_chapter_is_dropped(tmp_path):
    chapters = ["Hours", "Parking", "Returns", "Delivery", "Gifts", "Repairs", "Staff", "Contact"]
    pages = [[(72, 810, name), (500, 810, str(index + 5)), (72, 700, "Body.")] for index, name in enumerate(chapters)]

    assert read_texts(tmp_path, *pages) == ["Body."] * 8


def test_the_first_item_of_a_bold_menu_is_not_a_header(tmp_path):
    page = [(72, 700, "Tea", BOLD), (400, 700, "$2", BOLD), (72, 676, "Soup", BOLD), (400, 676, "$6", BOLD)]

    assert read_texts(tmp_path, [*page, (72, 664, "Leek and potato")])[0] == "Tea. $2."


def test_a_wide_space_in_justified_text_is_not_a_column_gap(tmp_path):
    page = [(72, 700, "We open at nine."), (162, 700, "We close"), (218, 700, "at five.")]

    assert read_texts(tmp_path, page) == ["We open at nine. We close at five."]
