"""Workbooks written part by part, so that a test can say exactly what is in one."""

import io
import zipfile
from xml.sax.saxutils import escape

RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def zipped(parts):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return data.getvalue()


def xlsx_rows(rows):
    cell = '<c t="inlineStr"><is><t>{}</t></is></c>'
    return "".join(f"<row>{''.join(cell.format(escape(c)) for c in row)}</row>" for row in rows)


def xlsx(sheets, hidden=(), strings="", styles="", properties="", more=""):
    """`sheets` maps each name to the XML of its rows. Their parts are numbered backwards."""
    entries, links, parts = "", "", {}
    for n, (name, rows) in enumerate(sheets.items()):
        state = "hidden" if name in hidden else "visible"
        part = f"worksheets/sheet{len(sheets) - n}.xml"
        entries += f'<x:sheet name="{name}" state="{state}" r:id="r{n}"/>'
        target = f"/xl/{part}" if n % 2 else part
        links += f'<Relationship Id="r{n}" Type="{RELATIONS}/worksheet" Target="{target}"/>'
        parts[f"xl/{part}"] = f"<worksheet><sheetData>{rows}</sheetData></worksheet>"
    book = f"<x:workbookPr {properties}/><x:sheets>{entries}</x:sheets>{more}"
    return zipped(
        parts
        | {
            "xl/workbook.xml": f"<x:workbook>{book}</x:workbook>",
            "xl/_rels/workbook.xml.rels": f"<Relationships>{links}</Relationships>",
            "xl/sharedStrings.xml": f"<sst>{strings}</sst>",
            "xl/styles.xml": f"<styleSheet>{styles}</styleSheet>",
        }
    )


def ods_cell(content, attributes=""):
    return f"<table:table-cell {attributes}><text:p>{content}</text:p></table:table-cell>"


def ods_row(cells, times=1):
    return f'<table:table-row table:number-rows-repeated="{times}">{cells}</table:table-row>'


def ods_rows(rows):
    """With the empty rest of the sheet, as LibreOffice states it."""
    rest = '<table:table-cell table:number-columns-repeated="16000"/>'
    filled = (ods_row("".join(ods_cell(escape(cell)) for cell in row) + rest) for row in rows)
    return "".join(filled) + ods_row(rest, 1_000_000)


def ods(sheets, hidden=()):
    tables = "".join(
        f'<table:table table:name="{name}" table:style-name="{name in hidden}">{rows}</table:table>'
        for name, rows in sheets.items()
    )
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "content.xml": "<office:document-content><office:automatic-styles>"
            '<style:style style:name="True"><style:table-properties table:display="false"/>'
            "</style:style></office:automatic-styles><office:body>"
            f"<office:spreadsheet>{tables}</office:spreadsheet>"
            "</office:body></office:document-content>",
        }
    )
