"""Excel workbooks. Cells are read as the text that the sheet shows, to their full precision."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Collection
from decimal import Decimal
from typing import Any

from evalhub.engine.core.text import shorten
from evalhub.engine.formats.tables.grid import GridRow, column_names, find_header, named_records, to_records
from evalhub.engine.formats.tables.table import MAX_FILE_BYTES, MAX_RECORD_BYTES, MIB, Table, TableError, too_large

MAX_SHEET_ROWS = 2**20
"""Excel's own limit on the rows of a sheet."""
_BLANK_ROW = re.compile(rb'<row r="\d+"[^<>]*(?:/>|>(?:<c [^<>]*/>|<c [^<>]*></c>)*</row>)')
_ROW_OR_TEXT = re.compile(rb"<(?:\w+:)?(?:row|si)[\s/>]")


def read_workbook(data: bytes, known: Collection[str], sheet: str, of_questions: bool = False) -> Table:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
                raise TableError("", f"unpacked, it is over the limit of {MAX_FILE_BYTES // MIB} MiB. Split it.")
            if "xl/workbook.xml" not in archive.namelist():
                raise TableError("", "this is a zip archive, but not an xlsx workbook. Unpack it, or save it as xlsx.")
            for member in archive.infolist():
                if member.file_size > MAX_RECORD_BYTES and member.filename.endswith(".xml"):
                    _check_row_sizes(archive, member)
        with warnings.catch_warnings(action="ignore"):
            sheets = _load(data)
    except TableError:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML parsers raise
        raise TableError("", f"the workbook is cut short or damaged ({error}). Save it again.") from None
    title = _choose(sheets, known, sheet)
    rows, faults = sheets[title]
    names = column_names(rows, known) if of_questions else []
    header = rows[find_header(rows, known)[0]][0] if rows and not names else 0
    for number, cause in faults:
        if number >= header:
            raise TableError(f"row {number}", cause)
    table = Table([], "xlsx", notes=[f'Only the sheet "{title}" was read.'] if len(sheets) > 1 and not sheet else [])
    advice = "Name that column in the header, or clear the cell."
    table.records = named_records(rows, names, table.notes) if names else to_records(rows, known, table.notes, advice)
    return table


def _check_row_sizes(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> None:
    """Measure a sheet's rows, or the texts that its cells share, in the XML. openpyxl would build each one whole."""
    size = 0
    with archive.open(member) as stream:
        while block := stream.read(2**16):
            size = 0 if _ROW_OR_TEXT.search(block) else size + len(block)
            if size > MAX_RECORD_BYTES:
                raise too_large(f"a row in {shorten(member.filename, 60)}")


Sheet = tuple[list[GridRow], list[tuple[int, str]]]
"""A sheet's rows, and the faults in them."""


def _load(data: bytes) -> dict[str, Sheet]:
    import openpyxl

    # A formula and its saved result come from separate passes.
    results = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    formulas = openpyxl.load_workbook(io.BytesIO(data), read_only=True)
    return {
        sheet.title: _read_sheet(sheet, formulas[sheet.title])
        for sheet in results.worksheets
        if sheet.sheet_state == "visible"
    }


def _read_sheet(results: Any, formulas: Any) -> Sheet:
    rows, faults = [], []
    with results._get_source() as stream:
        xml = _BLANK_ROW.sub(b"", stream.read())  # a sheet that was formatted to its end has a million of them
    merged = _merged_down(xml)
    above: dict[int, tuple[int, str]] = {}
    for sheet in (results, formulas):
        sheet._get_source = lambda: io.BytesIO(xml)
        sheet.reset_dimensions()  # the declared size is often wrong
    for number, (cells, written) in enumerate(zip(results.iter_rows(), formulas.iter_rows(), strict=True), 1):
        if number > MAX_SHEET_ROWS:
            raise TableError("", f'the sheet "{results.title}" has over {MAX_SHEET_ROWS:,} rows. Save it as CSV.')
        if not cells:
            continue
        for cell, source in zip(cells, written, strict=True):
            if cell.data_type == "e":
                faults.append((number, f"cell {cell.coordinate} shows the error {cell.value}. Correct it."))
            elif source.data_type == "f" and cell.value is None and cell.data_type == "n":
                cause = "has a formula with no saved result. Open the file in a spreadsheet program and save it."
                faults.append((number, f"cell {source.coordinate} {cause}"))
        texts = [_text(cell.value, cell.number_format or "") for cell in cells]
        if any(text.strip() for text in texts):
            for column, (last, text) in above.items():
                if number <= last:
                    texts += [""] * (column + 1 - len(texts))
                    texts[column] = text
            rows.append((number, texts))
            for column, text in enumerate(texts):
                if (number, column) in merged:
                    above[column] = merged[number, column], text
    return rows, faults


def _merged_down(xml: bytes) -> dict[tuple[int, int], int]:
    """The last row of each merged range, by the row number and column index of the one cell that holds its value."""
    from openpyxl.utils import column_index_from_string

    # A read-only sheet does not parse its merged ranges.
    ranges = re.findall(rb'mergeCell ref="([A-Z]{1,3})(\d+):[A-Z]+(\d+)"', xml)
    return {(int(first), column_index_from_string(column.decode()) - 1): int(last) for column, first, last in ranges}


def _text(value: Any, number_format: str) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        number = Decimal(value if isinstance(value, int) else f"{value:.15g}")  # Excel keeps 15 digits
        if number_format.endswith("%"):
            return f"{(number * 100).normalize():f}%"
        return f"{number:f}".zfill(len(number_format) if re.fullmatch("0+", number_format) else 0)
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    text = re.sub("_x([0-9A-F]{4})_", lambda escape: chr(int(escape[1], 16)), str(value))
    return text.replace("\r\n", "\n")


def _choose(sheets: dict[str, Sheet], known: Collection[str], wanted: str) -> str:
    if wanted:
        for title in sheets:
            if title.casefold() == wanted.casefold():
                return title
        raise TableError("", f'it has no sheet "{wanted}". Its sheets are: {", ".join(sheets)}.')
    filled = [title for title, (rows, _) in sheets.items() if rows]
    tables = [title for title in filled if find_header(sheets[title][0], known)[1]]
    if len(tables) > 1:
        raise TableError("", f"several sheets look like the table ({', '.join(tables)}). Name one (--sheet).")
    if not filled:
        raise TableError("", "the workbook is empty.")
    return (tables or filled)[0]
