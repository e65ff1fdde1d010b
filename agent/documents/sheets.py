"""Prints every sheet of the xls workbook `in`, a row a line."""
import datetime
import gc
import re
import sys
import warnings

ELAPSED_FORMAT = re.compile(r"\[(h+|m+|s+)\]", re.IGNORECASE)  # As [h]:mm, for a sum of hours.


def value_of(book, cell):
    if cell.ctype == xlrd.XL_CELL_DATE:
        style = book.format_map[book.xf_list[cell.xf_index].format_key]
        if ELAPSED_FORMAT.search(style.format_str or ""):
            minutes, seconds = divmod(round(abs(cell.value) * 86400), 60)
            return "%s%02d:%02d:%02d" % ("-" * (cell.value < 0), *divmod(minutes, 60), seconds)
        moment = xlrd.xldate_as_datetime(cell.value, book.datemode)
        return moment if cell.value >= 1 else moment.time()
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code[cell.value]
    return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value


def shown(value):
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return "%.15g" % value  # A spreadsheet's own precision: 0.1 + 0.2 is 0.3.
    if isinstance(value, datetime.datetime):
        nearest_second = value + datetime.timedelta(microseconds=500_000)
        return nearest_second.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    return " ".join(str(value).split()).replace("|", "\\|")


def main():
    book = xlrd.open_workbook("in", logfile=sys.stderr, ragged_rows=True, formatting_info=True)
    for sheet in book.sheets():
        print("# Sheet:", sheet.name)
        for row in sheet.get_rows():
            cells = [shown(value_of(book, cell)) for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                print(" | ".join(cells))


gc.disable()
warnings.simplefilter("ignore")
try:
    import xlrd
    main()
except ImportError:
    sys.exit(127)
except Exception as problem:
    sys.exit(str(problem) or type(problem).__name__)
