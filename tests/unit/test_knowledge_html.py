"""Knowledge reads HTML files."""

import pytest

from support.documents import read_passages


def read_texts(directory, html):
    return [text for _, _, text in read_passages(directory, {"a.html": html})]


def test_headings_give_the_title_and_the_source(tmp_path):
    html = """<p>Welcome.<h1>Guide</h1><h2>Parking <a href="#parking">¶</a></h2>
        <p>It is <em>free</em>
        after 6 &amp; on Sundays.<p>Bring:<ol start=2><li>A ticket<li>A receipt</ol>
        <footer>12 Quay Street<br>Falmouth</footer>"""

    assert read_passages(tmp_path, {"faq.HTM": html}) == [
        ("faq.HTM", "", "Welcome."),
        ("faq.HTM#Parking", "Guide > Parking", "It is free after 6 & on Sundays."),
        ("faq.HTM#Parking", "Guide > Parking", "Bring:\n2. A ticket\n3. A receipt"),
        ("faq.HTM", "", "12 Quay Street\nFalmouth"),
    ]


@pytest.mark.parametrize(
    "html",
    [
        *(f"<{tag}>Secret</{tag}>" for tag in ("script", "style", "nav", "template", "noscript", "dialog", "del")),
        "<!-- Secret -->",
        "<div hidden><p>Secret</p></div>",
        "<div role=navigation>Secret</div>",
        "<p aria-hidden=TRUE>Secret</p>",
        "<input type=hidden value=Secret>",
        "<ul><li><a href=/secret>Secret</a></ul>",
        "<table><tr hidden><td>Secret<td>1</table>",
        *(
            f"<p style='{css}'>Secret</p>"
            for css in ("DISPLAY : None", "visibility:hidden", "opacity:0", "left:-9999px")
        ),
        "<style>.a::before, :unknown, .a { display: none }</style><p class=a>Secret</p>",
        "<style>#a { display: none } p { display: block }</style><p id=a>Secret</p>",
        "<style>.a { display: none !important }</style><p class=a style='display:block'>Secret</p>",
        "<style>@media screen and (min-width: 768px) { .a { display: none } }</style><p class=a>Secret</p>",
        "<h2>What is the secret?</h2><p hidden>Secret</p>",
    ],
)
def test_hidden_content_is_skipped(tmp_path, html):
    assert read_texts(tmp_path, f"<p>Visible.</p>{html}") == ["Visible."]


@pytest.mark.parametrize(
    "css",
    [
        "@media print { p { display: none } }",
        "@media (max-width: 600px) { p { display: none } }",
        ".a { display: none } @media (min-width: 48em) { .a { display: block } }",
        "p:after { display: none }",
        "body { display: none }",
    ],
)
def test_content_that_a_desktop_browser_shows_is_read(tmp_path, css):
    assert read_texts(tmp_path, f"<style>{css}</style><p class=a>Visible.</p>") == ["Visible."]


def test_a_saved_page_uses_its_stylesheets_and_skips_its_resources(tmp_path):
    files = {
        "Our shop.html": '<link rel="stylesheet" href="./Our%20shop_files/a.css?v=2"><p>Open.<p class=draft>Secret.',
        "Our shop_files/a.css": ".draft { display: none }",
        "Our shop_files/logo.png": b"\x89PNG",
        "Our shop_files/saved_resource.html": "<p>Advertisement.",
        "price_files/a.md": "Ten dollars.",
    }

    assert read_passages(tmp_path, files) == [
        ("Our shop.html", "", "Open."),
        ("price_files/a.md:1", "", "Ten dollars."),
    ]


@pytest.mark.parametrize(
    "template",
    [
        "<details><summary>{}</summary><p>{}</p></details>",
        "<dl><dt>{}<dd>{}</dl>",
        "<p><strong>{}</strong> {}</p>",
        "<h3><button aria-expanded=true>{}</button></h3><div>{}</div>",
        "<p>Q: {}<br>A: {}</p>",
    ],
)
def test_each_question_is_the_title_of_its_answer(tmp_path, template):
    pairs = [("Do you deliver?", "On Fridays."), ("Can I park?", "Yes.")]

    passages = read_passages(tmp_path, {"a.html": "".join(template.format(*pair) for pair in pairs)})

    assert passages == [(f"a.html#{question}", question, answer) for question, answer in pairs]


def test_a_list_of_questions_without_answers_is_text(tmp_path):
    html = "<h2>We will ask</h2><ol><li>Are you pregnant?<li>Do you smoke?<li>Are you over 18?</ol>"

    assert read_texts(tmp_path, html) == ["1. Are you pregnant?\n2. Do you smoke?\n3. Are you over 18?"]


def test_table_rows_have_the_same_text_as_csv_rows(tmp_path):
    files = {
        "a.csv": "SKU,Name,Price\nAB-1,Kettle,$25\nAB-2,Mug,$25\n",
        "b.html": "<h2>Stock</h2><table><tr><th>SKU<th>Name<th>Price<tr><td>AB-1<td>Kettle<td rowspan=2>$25"
        "<tr><td>AB-2<td>Mug</table>",
    }

    passages = read_passages(tmp_path, files)

    assert passages[2:] == [("b.html#Stock", f"Stock > {title}", text) for _, title, text in passages[:2]]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<table><tr><td>Monday<td>Closed<tr><td>Tuesday<td>9-5</table>", ["Monday. Closed.", "Tuesday. 9-5."]),
        ("<table><tr><td><h2>Hours</h2><p>We open at nine.<td>Call us.</table>", ["We open at nine.", "Call us."]),
        (
            "<table><tr><th rowspan=2>Name<th colspan=2>Price<tr><th>small<th>large<tr><td>Tea<td>$2<td>$3</table>",
            ["Tea. Price small: $2. Price large: $3."],
        ),
        ("<div><span>Fish pie</span><span>$14<sup>50</sup></span></div>", ["Fish pie $14⁵⁰"]),
    ],
)
def test_layout_does_not_change_the_meaning(tmp_path, html, expected):
    assert read_texts(tmp_path, html) == expected


@pytest.mark.parametrize(
    "content",
    ["<p>Café".encode("utf-8-sig"), "<p>Café".encode("utf-16"), "<meta charset=windows-1252><p>Café".encode("cp1252")],
)
def test_the_declared_encoding_is_used(tmp_path, content):
    assert read_texts(tmp_path, content) == ["Café"]
