"""Fuzz targets for Knowledge documents and the translation sheet. Each must parse, or be rejected with a cause."""

import io
import shutil
import zipfile
from contextlib import contextmanager
from unittest.mock import patch

from fuzz.files import (
    EXAMPLES,
    assert_diagnostics,
    build_archive_target,
    create_temporary_directory,
)
from support.documents import build_docx, build_pdf, build_text_lines, draw_scan
from turnline.definition.agent import Agent
from turnline_infra.compiler.directory_loader import parse_agent
from turnline_infra.compiler.knowledge_files import read_knowledge
from turnline_infra.compiler.translations.catalogs import add_translations, build_catalogs
from turnline_infra.documents import pdf, webpage, word  # noqa: F401  Lazy imports would not be instrumented.

_HTML_SEEDS = (
    b"""<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Prices</title>
<style>.off, #x > p {display: none} @media print {h2 {visibility: hidden}}</style></head>
<body><nav><a href="/">Home</a></nav><main><h1>Prices</h1>
<p class="off">Old</p><p style="font-size: 0">Hidden</p><p>A trim is <del>$30</del> $25<sup>99</sup>.<br>Book now.</p>
<ol start="3" type="a" reversed><li value="7">Wash<ul><li>Dry</li></ul></li></ol>
<table><caption>Hours</caption><tr><th colspan="2">Day</th><th>Open</th></tr>
<tr><td rowspan="2">Week</td><td>Monday</td><td>9:00</td></tr><tr><td>Friday</td><td>10:00</td></tr></table>
<dl><dt>Parking</dt><dd>Free &amp; near &#233;</dd></dl><a href="tel:2125550100">Call</a></main></body></html>""",
    b"""<html><meta http-equiv="content-type" content="text/html; charset=windows-1252">
<link rel="stylesheet" href="page_files/site.css"><base href="https://shop.example/">
<div role="heading" aria-level="2">FAQ</div><details><summary>Do you deliver?</summary><p>Yes.</p></details>
<button aria-expanded="false" aria-controls="a" data-bs-target="#a">Returns?</button><div id="a" hidden>30 days</div>
<div role="tablist"><a role="tab" id="t" href="#b">Caf\xe9</a></div>
<div role="tabpanel" id="b" aria-labelledby="t"><pre>Open</pre><img alt="Map" src="a.png"></div>
<a href="https://shop.example/terms">Terms</a></html>""",
)
_DOCX_BODY = """
<w:p><w:pPr><w:outlineLvl w:val="1"/><w:numPr><w:ilvl w:val="0"/><w:numId w:val="1"/></w:numPr></w:pPr>
<w:r><w:rPr><w:b w:val="1"/><w:sz w:val="28"/><w:vertAlign w:val="superscript"/></w:rPr><w:t>2</w:t></w:r>
<w:del><w:r><w:delText>Old</w:delText></w:r></w:del><w:ins><w:r><w:t>New</w:t><w:tab/><w:br/></w:r></w:ins>
<w:r><w:sym w:font="Wingdings" w:char="F0FC"/><w:footnoteReference w:id="2"/></w:r></w:p>
"""


@contextmanager
def _open_document_parser(file_name):
    """Yield a function that reads its argument as the Knowledge file `file_name`, without the on-disk cache."""

    def parse_document(content):
        (directory / file_name).write_bytes(content)
        passages, diagnostics = read_knowledge(directory)
        if diagnostics:
            assert_diagnostics(diagnostics)
        for passage in passages:
            assert (passage.title + passage.text).encode()

    cache_patch = patch("turnline_infra.compiler.knowledge_files.get_or_compute", lambda key, compute: compute())
    with create_temporary_directory() as directory, cache_patch:
        yield parse_document


@contextmanager
def fuzz_pdf():
    """The seeds are uncompressed, so that mutations reach the text and its coordinates. PDFium repairs the offsets."""
    rows = (("Service", "Price"), ("Trim", "$25"), ("Colour", "$85"))
    table = [(72 + 200 * x, 600 - 14 * y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row)]
    prose = [
        (72, 760, "Prices", "Helvetica-Bold", 18),
        *build_text_lines(730, "We open at nine and re-", "open.", "- Tea"),
    ]
    pages = [[*prose, *table, (290, 30, f"Page {n}"), lambda canvas: canvas.line(260, 560, 260, 610)] for n in (1, 2)]
    with _open_document_parser("file.pdf") as parse_document:
        yield [build_pdf(*each, pageCompression=0) for each in (pages, [[draw_scan, *prose]])], parse_document


def _build_docx_seed():
    def add_content(document):
        document.add_heading("Prices", 1)
        document.add_paragraph("Wash", "List Number")
        table = document.add_table(3, 3)
        for index, cell in enumerate(cell for row in table.rows for cell in row.cells):
            cell.text = f"Cell {index}"
        table.cell(1, 0).merge(table.cell(2, 1))
        for style in list(document.styles):  # The default template's styles exceed the input size limit.
            if style.name not in ("Normal", "Heading 1", "List Number"):
                style.delete()
        document.styles.latent_styles.element.clear()

    with zipfile.ZipFile(io.BytesIO(build_docx(add_content, _DOCX_BODY))) as source:
        with zipfile.ZipFile(output := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for name in source.namelist():
                is_unread = any(part in name for part in ("WithEffects", "theme1", "thumbnail"))
                archive.writestr(name, b"" if is_unread else source.read(name))
        return output.getvalue()


@contextmanager
def fuzz_docx():
    member_pattern = r"\[Content|_rels|word/(document|styles\.|numbering|_rels)"
    with _open_document_parser("file.docx") as parse_document:
        yield build_archive_target(_build_docx_seed(), member_pattern, parse_document)


@contextmanager
def fuzz_html():
    with _open_document_parser("page.html") as parse_document:
        yield _HTML_SEEDS, parse_document


@contextmanager
def fuzz_translations():
    def run_input(data):
        sheet_path.write_bytes(data)
        diagnostics.clear()
        catalogs = build_catalogs(draft, directory, [])
        if diagnostics:
            assert_diagnostics(diagnostics)
        else:
            Agent.model_validate_json(add_translations(draft.agent, catalogs).model_dump_json())

    with create_temporary_directory() as directory:
        shutil.copytree(EXAMPLES / "salon", directory, dirs_exist_ok=True, ignore=shutil.ignore_patterns("evals"))
        draft, sheet_path = parse_agent(directory), directory / "translations/es/texts.csv"
        diagnostics = draft.settings_node.diagnostics
        yield [sheet_path.read_bytes()], run_input
