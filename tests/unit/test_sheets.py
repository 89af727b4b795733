import csv
import datetime as dt
import io

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from turnline.retrieval.passages import Passage
from turnline_infra.compiler.knowledge_files import MAX_PASSAGES, read_knowledge
from turnline_infra.spreadsheets import SheetError, normalise_header, read_sheet

CLEAN = 'name,phone,price\nZoë Park,+12125550101,12.5\n"Ruiz, Ana",+12125550102,8\n'
ROWS = [("Zoë Park", "+12125550101", "12.5"), ("Ruiz, Ana", "+12125550102", "8")]
SEMICOLONS = "name;phone;price\nZoë Park;+12125550101;12.5\nRuiz, Ana;+12125550102;8\n"


@pytest.fixture
def save_file(tmp_path):
    def write_file(content, name="list.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


def build_xlsx(edit=lambda workbook: None, **sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    edit(workbook)
    workbook.save(buffer := io.BytesIO())
    return buffer.getvalue()


def get_cells(sheet):
    return [row.cells for row in sheet.rows]


@pytest.mark.parametrize("expected", [(), ("phone",)])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        SEMICOLONS,
        SEMICOLONS.replace(";", "\t").encode("utf-16"),
        SEMICOLONS.replace(";", "|"),
        "sep=;\n" + SEMICOLONS,
        "\n\n" + CLEAN.replace("\n", "\n,,\n"),
        "Customers\n\n" + CLEAN,
        "Customers,,\nExported,2027-01-04,\n" + CLEAN,
        "Customers, spring list\n" + SEMICOLONS,
        CLEAN.replace("\n", ",,,\n"),
        "".join(f",{line}\n" for line in CLEAN.splitlines()),
        CLEAN.replace(",+", ", +").replace("Zoë Park", " Zoë\xa0Park "),
        CLEAN.replace("+12125550101", '="+12125550101"').replace("+12125550102", "\u202a+12125550102\u202c"),
        CLEAN + "name,phone,price\nTotal,,20.5\n",
        f"```csv\n{CLEAN}```\n",
    ],
)
def test_a_csv_variant_reads_like_the_clean_file(save_file, content, expected):
    sheet = read_sheet(save_file(content), expected)

    assert (sheet.columns, get_cells(sheet)) == (("name", "phone", "price"), ROWS)


@pytest.mark.parametrize(
    ("content", "expected", "rows"),
    [
        ("phone\n+12125550101\n\n+12125550102", (), [("+12125550101",), ("+12125550102",)]),
        ("Spring list\nphone\n+12125550101\n", ("phone",), [("+12125550101",)]),
        ("name\nPark, Zoë\nRuiz, Ana\n", (), [("Park, Zoë",), ("Ruiz, Ana",)]),
        ("name;price\nMug;1,5\nJug;2,25\n", (), [("Mug", "1,5"), ("Jug", "2,25")]),
        ("name;price, net\nMug;1,5\nJug;2,25\n", (), [("Mug", "1,5"), ("Jug", "2,25")]),
        ("name,tags\nMug,red;tall;new\nJug,blue;old;low\n", (), [("Mug", "red;tall;new"), ("Jug", "blue;old;low")]),
        ("name,size,note\nMug\nJug,2\n", (), [("Mug", "", ""), ("Jug", "2", "")]),
        ("name,size,note\nMug\nJug\nCup\n", (), [("Mug", "", ""), ("Jug", "", ""), ("Cup", "", "")]),
        (",name,colour\na,Mug,red\nb,Jug,blue\n", (), [("a", "Mug", "red"), ("b", "Jug", "blue")]),
        ("name,2026,2027\nMug,5,6\n", (), [("Mug", "5", "6")]),
        ("service\nCut\nDye\nCut, wash, dry\n", (), [("Cut",), ("Dye",), ("Cut, wash, dry",)]),
        ("service,\nCut,\nDye,new\nDry,\n", (), [("Cut", ""), ("Dye", "new"), ("Dry", "")]),
        ("name,price\n", (), []),
    ],
)
def test_irregular_tables_keep_their_cells(save_file, content, expected, rows):
    assert get_cells(read_sheet(save_file(content), expected)) == rows


def test_rows_have_line_numbers_and_a_header_has_one_key_however_it_is_spelt(save_file):
    sheet = read_sheet(save_file('sep=,\nFirst Name,Note\n\nZoë,"two\nlines"\nAna,\n'))

    assert [(row.line, row.cells) for row in sheet.rows] == [(4, ("Zoë", "two\nlines")), (5, ("Ana", ""))]
    assert (
        normalise_header(sheet.columns[0])
        == normalise_header("first_name")
        == normalise_header("FIRSTNAME")
        != normalise_header("age")
    )


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("", 1, "empty"),
        ("name,price\nMug,5\nCafé,6\n".encode("cp1252"), 3, "not UTF-8"),
        ('name,price\nMug,5\n"Jug,6\nCup,7\n', 3, "not closed"),
        ("name,price\nMug,5\nJug,1,200\nCup,7\n", 3, "more cells"),
        ("name,price\nMug,1,200\nJug,2,400\n", 2, "more cells"),
        ("name,note\nMug,red, tall\nJug,blue, low\n", 2, "more cells"),
        ("name,Price,price \nMug,5,6\n", 1, "Two columns"),
        ("Zoë,+12125550101\nAna,+12125550102\n", 1, "names each column"),
        ("+12125550101\n+12125550102\n", 1, "names each column"),
        ("a,b;c\nd,e;f\n", 1, "sep="),
        (b"PK\x03\x04", 1, "Office file"),
        (",".join(f"c{n}" for n in range(201)), 1, "200 columns"),
    ],
)
def test_an_ambiguous_file_is_refused_with_its_line_and_cause(save_file, content, line, cause):
    with pytest.raises(SheetError, match=cause) as raised:
        read_sheet(save_file(content))

    assert raised.value.line == line


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    st.lists(st.lists(st.text('ab ,;|"\n5', max_size=9).map(str.strip), min_size=2, max_size=2), max_size=6),
    st.sampled_from(",;\t"),
)
def test_whatever_a_spreadsheet_writes_is_read_back(tmp_path_factory, rows, delimiter):
    rows = [("Mug", *row) for row in rows]
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([("name", "size", "note"), *rows])

    assert get_cells(read_sheet(path)) == rows


def test_a_workbook_reads_as_its_csv_would(save_file):
    rows = [["Customers"], [], [None, "phone", "joined", "price"], [None, 12125550101, dt.date(2026, 3, 4), 0.1 + 0.2]]
    sheet = read_sheet(save_file(build_xlsx(List=rows, Empty=[]), "list.xlsx"))

    assert (sheet.columns, sheet.rows[0].line) == (("phone", "joined", "price"), 4)
    assert get_cells(sheet) == [("12125550101", "2026-03-04", "0.3")]


@pytest.mark.parametrize(
    ("value", "number_format", "expected_text"),
    [
        (1249.5, '"$"#,##0.00', "$1,249.50"),
        (12.5, "#,##0.00\\ [$€-407]", "12.50 €"),
        (12.5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\)', "$12.50"),
        (0.2, "0%", "20%"),
        (42, "00000", "00042"),
        (12125550101, "0.00E+00", "12125550101"),
        (12125550101, "#,##0.00", "12125550101"),
        (12125550101, "+0", "+12125550101"),
        (2125550101, "(000) 000-0000", "2125550101"),
    ],
)
def test_a_number_keeps_the_meaning_of_its_format(save_file, value, number_format, expected_text):
    content = build_xlsx(
        lambda workbook: setattr(workbook["A"]["A2"], "number_format", number_format), A=[["value"], [value]]
    )

    assert get_cells(read_sheet(save_file(content, "a.xlsx"))) == [(expected_text,)]


def test_a_cell_merged_down_belongs_to_each_row(save_file):
    rows = [["name", "price"], ["Mug", 5], ["Jug"]]
    content = build_xlsx(lambda workbook: workbook["A"].merge_cells("B2:B3"), A=rows)

    assert get_cells(read_sheet(save_file(content, "a.xlsx"))) == [("Mug", "5"), ("Jug", "5")]


def test_the_expected_headers_choose_between_worksheets(save_file):
    path = save_file(build_xlsx(Notes=[["Read me"]], List=[["Phone"], [12125550101]]), "a.xlsx")

    assert read_sheet(path, ["phone"]).name == "List"
    with pytest.raises(SheetError, match=r"several sheets \(Notes, List\)"):
        read_sheet(path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: CLEAN, "not an xlsx"),
        (lambda: build_xlsx(A=[["price"], ["#REF!"]]), "#REF!"),
        (lambda: build_xlsx(A=[["price"], ["=1+1"]]), "formula"),
        (lambda: build_xlsx(lambda workbook: workbook["A"].cell(1_000_000, 16_000, "x"), A=[["name"]]), "stray cells"),
    ],
)
def test_a_bad_workbook_is_refused_with_its_cause(save_file, content, cause):
    with pytest.raises(SheetError, match=cause):
        read_sheet(save_file(content(), "a.xlsx"))


def test_knowledge_reads_every_kind_of_file_in_path_order(save_file, tmp_path):
    save_file(
        "sku,name,unit_price,description,colour\n,,$,,\nAB-1,Blue kettle,24.50,Boils fast,\n", "shop/catalogue.csv"
    )
    save_file("---\ndraft: no\n---\n# Returns\n<!-- margin\nis thin -->\nWithin 30 days.\n", "a.MD")
    save_file("Question\tAnswer\nDo you deliver?\tYes, on Fridays.\n", "faq.tsv")
    sheets = {"Mugs": [["name"], ["Red mug"]], "Jugs": [["name"], ["Tall jug"]], "Costs": [["name"], ["Secret"]]}
    save_file(build_xlsx(lambda workbook: setattr(workbook["Costs"], "sheet_state", "hidden"), **sheets), "z.xlsx")
    for ignored in (".DS_Store", "~$z.xlsx", ".git/notes.md", "Thumbs.db", "old.md~", "old.md.bak"):
        save_file("ignored", ignored)

    assert read_knowledge(tmp_path) == (
        [
            Passage("a.MD:7", "Returns", "Within 30 days."),
            Passage("faq.tsv:2", "Do you deliver?", "Yes, on Fridays."),
            Passage(
                "shop/catalogue.csv:3",
                "Blue kettle",
                "Blue kettle. SKU: AB-1. Unit price ($): 24.50. Boils fast.",
                (("SKU: ", "SKU: AB-1."), ("Unit price ($): ", "Unit price ($): 24.50."), ("", "Boils fast.")),
            ),
            Passage("z.xlsx[Mugs]:2", "Red mug", "Red mug."),
            Passage("z.xlsx[Jugs]:2", "Tall jug", "Tall jug."),
        ],
        [],
    )


def test_each_piece_of_a_long_row_names_its_product(save_file, tmp_path):
    save_file(f"name,description\nBlue kettle,{'It boils fast. ' * 100}\n")

    passages, _ = read_knowledge(tmp_path)

    assert sum(passage.text.count("It boils fast.") for passage in passages) == 100
    assert all(passage.text.startswith("Blue kettle. ") and len(passage.text) <= 600 for passage in passages)


def test_a_bad_file_gets_a_diagnostic_and_the_rest_is_still_read(save_file, tmp_path):
    save_file("%PDF", "k/a.pdf")
    save_file("name,price\nMug,1,200\n", "k/b.csv")
    (tmp_path / "k/c.md").symlink_to(save_file("Private.", "outside.md"))
    save_file("Fine.", "k/d.txt")
    save_file("x" * 20_000_001, "k/e.txt")
    save_file("A.\n\n" * MAX_PASSAGES, "k/f.txt")

    passages, diagnostics = read_knowledge(tmp_path / "k")

    assert [passage.text for passage in passages] == ["Fine."]
    assert [(diagnostic.path.name, diagnostic.line) for diagnostic in diagnostics] == [
        ("a.pdf", 1),
        ("b.csv", 2),
        ("c.md", 1),
        ("e.txt", 1),
        ("f.txt", 1),
    ]
    assert "20 MB" in diagnostics[3].cause
    assert "50,000 passages" in diagnostics[4].cause


def test_an_agent_may_have_no_knowledge_directory(tmp_path):
    assert read_knowledge(tmp_path / "missing") == ([], [])
