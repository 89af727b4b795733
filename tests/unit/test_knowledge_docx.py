"""Knowledge reads docx files."""

from docx.enum.style import WD_STYLE_TYPE
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml.ns import nsdecls

from support.documents import build_docx, read_passages


def read_texts(directory, content):
    return [text for _, _, text in read_passages(directory, {"a.docx": content})]


def format_run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def test_headings_lists_and_tables_keep_their_order(tmp_path):
    def edit(document):
        document.add_heading("Guide", 0)
        document.add_heading("Returns", 1)
        document.add_paragraph("To return an item:")
        document.add_paragraph("Pack it", "List Number")
        document.add_paragraph("Post it", "List Number")
        document.add_paragraph().add_run("Prices").bold = True
        table = document.add_table(3, 2, "Light List")
        for row, texts in zip(table.rows, [("Model", "Cost"), ("Kettle", "$25"), ("Mug", "")], strict=True):
            for cell, text in zip(row.cells, texts, strict=True):
                cell.text = text
        table.cell(1, 1).merge(table.cell(2, 1))

    assert read_passages(tmp_path, {"a.docx": build_docx(edit)}) == [
        ("a.docx#Returns", "Guide > Returns", "To return an item:\n1. Pack it\n2. Post it"),
        ("a.docx#Prices", "Guide > Returns > Prices > Kettle", "Model: Kettle. Cost: $25."),
        ("a.docx#Prices", "Guide > Returns > Prices > Mug", "Model: Mug. Cost: $25."),
    ]


def test_comments_hidden_text_and_page_headers_are_skipped(tmp_path):
    def edit(document):
        base_style = document.styles.add_style("Private", WD_STYLE_TYPE.PARAGRAPH)
        base_style.font.hidden = True
        document.styles.add_style("Derived", WD_STYLE_TYPE.PARAGRAPH).base_style = base_style
        document.styles.add_style("Note", WD_STYLE_TYPE.CHARACTER).font.hidden = True
        document.sections[0].header.add_paragraph("Secret header.")
        document.add_paragraph("Secret paragraph.", "Derived")
        paragraph = document.add_paragraph("Visible.")
        document.add_comment(paragraph.runs, "Secret comment.")
        paragraph.add_run("Secret run.").font.hidden = True
        paragraph.add_run("Secret style.", "Note")
        document.add_paragraph(style="Private").add_run("Unhidden.").font.hidden = False

    assert read_texts(tmp_path, build_docx(edit)) == ["Visible.", "Unhidden."]


def test_tracked_changes_are_accepted(tmp_path):
    body_xml = f"""
        <w:p>{format_run("It costs ")}<w:del><w:r><w:delText>$10.</w:delText></w:r></w:del>
            <w:ins>{format_run("$12.")}</w:ins><w:moveFrom>{format_run("Moved.")}</w:moveFrom></w:p>
        <w:p><w:moveTo>{format_run("Moved.")}</w:moveTo></w:p>
        <w:tbl><w:tr><w:trPr><w:del/></w:trPr><w:tc><w:p>{format_run("Deleted row.")}</w:p></w:tc></w:tr></w:tbl>"""

    assert read_texts(tmp_path, build_docx(body_xml=body_xml)) == ["It costs $12.", "Moved."]


def test_content_controls_text_boxes_and_footnotes_are_read_once(tmp_path):
    def add_footnotes(document):
        note = f'<w:footnote w:id="2"><w:p>{format_run("plus tax")}</w:p></w:footnote>'
        xml = f"<w:footnotes {nsdecls('w')}>{note}</w:footnotes>".encode()
        part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, xml, document.part.package)
        document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)

    text_box = f"<w:txbxContent><w:p>{format_run('In a box.')}</w:p></w:txbxContent>"
    body_xml = f"""
        <w:sdt><w:sdtContent>
            <w:p>{format_run("$12")}<w:r><w:footnoteReference w:id="2"/></w:r></w:p>
        </w:sdtContent></w:sdt>
        <w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent><w:p>{format_run("Click")}</w:p>
        </w:sdtContent></w:sdt>
        <w:p><w:r><mc:AlternateContent xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006">
            <mc:Choice>{text_box}</mc:Choice><mc:Fallback>{text_box}</mc:Fallback>
        </mc:AlternateContent></w:r></w:p>"""

    assert read_texts(tmp_path, build_docx(add_footnotes, body_xml)) == ["$12 (plus tax)", "In a box."]
