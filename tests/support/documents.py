"""Builds PDF and docx files in memory, and reads files as Knowledge."""

import io

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from turnline_infra.compiler.knowledge_files import read_knowledge


def write_files(directory, files):
    for name, content in files.items():
        path = directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def read_passages(directory, files):
    """Return the source, title and text of each passage of `files`, which must have no diagnostics."""
    write_files(directory, files)
    passages, diagnostics = read_knowledge(directory)
    assert diagnostics == []
    return [(passage.source, passage.title, passage.text) for passage in passages]


def build_pdf(*pages, **canvas_options):
    """Return an A4 PDF. A page is a list of `(x, y, text[, font[, size]])` tuples and functions of the canvas."""
    output = io.BytesIO()
    canvas = Canvas(output, invariant=True, **canvas_options)
    for items in pages:
        for item in items:
            if callable(item):
                item(canvas)
            else:
                _draw_text(canvas, *item)
        canvas.showPage()
    canvas.save()
    return output.getvalue()


def _draw_text(canvas, x, y, text, font="Helvetica", size=10):
    canvas.setFont(font, size)
    canvas.drawString(x, y, text)


def build_text_lines(y, *lines, x=72):
    """Return `lines` as page items, single-spaced downwards from `y`."""
    return [(x, y - 12 * index, line) for index, line in enumerate(lines)]


def draw_scan(canvas):
    canvas.drawImage(ImageReader(Image.new("L", (20, 28), 200)), 0, 0, 595, 842)


def build_docx(edit=lambda document: None, body_xml=""):
    """Return a docx that has the content added by `edit`, and then the elements of `body_xml`."""
    document = docx.Document()
    edit(document)
    for element in list(parse_xml(f"<w:body {nsdecls('w')}>{body_xml}</w:body>")):
        document.element.body.sectPr.addprevious(element)
    output = io.BytesIO()
    document.save(output)
    return output.getvalue()
