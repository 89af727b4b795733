"""Groups the text boxes of a PDF page into rows, and builds tables from the rows."""

from dataclasses import replace

from turnline_infra.documents.blocks import TableBlock
from turnline_infra.documents.pdf.boxes import TextBox
from turnline_infra.documents.pdf.pages import Page
from turnline_infra.documents.pdf.text import join_lines
from turnline_infra.documents.pdf.typography import Typography


def group_rows(boxes: list[TextBox]) -> list[list[TextBox]]:
    """Group consecutive `boxes` that are side by side. Columns of prose stay separate."""
    rows: list[list[TextBox]] = []
    for box in boxes:
        if rows and _is_next_cell(rows[-1], box):
            rows[-1].append(box)
        else:
            rows.append([box])
    return rows


def _is_next_cell(row: list[TextBox], box: TextBox) -> bool:
    top = max(cell.spans[0].baseline + cell.spans[0].font_size for cell in row)
    bottom = min(cell.spans[-1].baseline for cell in row)
    is_prose = len(row[-1].spans) > 5 and len(box.spans) > 1
    overlaps_vertically = box.spans[-1].baseline < top and box.spans[0].baseline + box.spans[0].font_size > bottom
    return box.left >= row[-1].right and overlaps_vertically and not is_prose


def attach_descriptions(rows: list[list[TextBox]], typography: Typography) -> list[list[TextBox]]:
    """Return `rows` with the paragraph directly under a name and a price, as in a menu, as that row's last cell."""
    output: list[list[TextBox]] = []
    for index, row in enumerate(rows):
        item, span = rows[index - 1] if index else [], row[0].spans[0]
        is_under_item = (
            len(row) == 1
            and len(item) == 2
            and any(map(str.isdigit, item[1].spans[0].text))
            and not span.is_bold
            and span.font_size <= item[0].spans[0].font_size
            and abs(span.left - item[0].left) < span.font_size * 3
            and 0 < item[0].spans[-1].baseline - span.baseline < (typography.line_spacing + 0.6) * span.font_size
        )
        # The paragraph after a whole table does not describe its last row.
        follows_table = index > 1 and len(rows[index - 2]) > 1 and (index + 1 == len(rows) or len(rows[index + 1]) < 2)
        if is_under_item and not follows_table:
            output[-1] = [*item, replace(row[0], left=item[1].right + 1, right=item[1].right + 2)]
        else:
            output.append(row)
    return output


def prepend_header(rows: list[list[TextBox]], previous_rows: list[list[TextBox]]) -> list[list[TextBox]]:
    """Return `rows` after the bold header of `previous_rows`, if they continue that table without repeating it."""
    if previous_rows and _has_bold_header(previous_rows) and not _is_bold_row(rows[0]):
        return [previous_rows[0], *rows] if max(map(len, rows)) <= len(previous_rows[0]) else rows
    return rows


def _has_bold_header(rows: list[list[TextBox]]) -> bool:
    return _is_bold_row(rows[0]) and not (len(rows) > 1 and _is_bold_row(rows[1]))


def _is_bold_row(row: list[TextBox]) -> bool:
    """Return whether the first two cells of `row` are bold. A third may be the description under a bold menu item."""
    return all(box.spans[0].is_bold for box in row[:2])


def build_table(rows: list[list[TextBox]], page: Page, typography: Typography) -> TableBlock:
    """Return `rows` as a grid. Each cell of an incomplete row is assigned to the nearest column."""
    column_count = max(map(len, rows))
    extents = [
        (min(box.left for box in column), max(box.right for box in column))
        for column in zip(*(row for row in rows if len(row) == column_count), strict=True)
    ]
    grid = []
    for row in rows:
        cells = [""] * column_count
        for index, box in enumerate(row):
            if len(row) < column_count:
                distances = [max(left - box.right, box.left - right) for left, right in extents]
                index = distances.index(min(distances))
            text = join_lines(box, box.right, typography).replace("\n", " ")
            cells[index] = f"{cells[index]} {text}".strip()
        grid.append(cells)
    return TableBlock(grid, _has_bold_header(rows), page.number)
