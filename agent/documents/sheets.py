"""Prints every sheet of the workbook `in`, a row a line. The argument is xlsx or xls."""
import datetime
import gc
import sys
import warnings


def xlsx_sheets():
    # openpyxl would load these if they are installed, which takes longer than most workbooks.
    sys.modules.update(numpy=None, pandas=None, PIL=None)
    import openpyxl

    book = openpyxl.load_workbook(open("in", "rb"), read_only=True, data_only=True)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # Some programs record a wrong size, which would cut the sheet.
        yield sheet.title, sheet.values


def xls_sheets():
    import xlrd

    def value(cell):
        if cell.ctype == xlrd.XL_CELL_DATE:
            moment = xlrd.xldate_as_datetime(cell.value, book.datemode)
            return moment if cell.value >= 1 else moment.time()
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value

    book = xlrd.open_workbook("in", logfile=sys.stderr, ragged_rows=True)
    for sheet in book.sheets():
        yield sheet.name, (map(value, row) for row in sheet.get_rows())


def shown(value):
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return "%.15g" % value  # A spreadsheet's own precision: 0.1 + 0.2 is 0.3.
    if isinstance(value, datetime.datetime):
        nearest_second = value + datetime.timedelta(microseconds=500_000)
        return nearest_second.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    return " ".join(str(value).split()).replace("|", "\\|")


def main():
    for name, rows in xlsx_sheets() if sys.argv[1] == "xlsx" else xls_sheets():
        print("# Sheet:", name)
        for row in rows:
            cells = [shown(value) for value in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                print(" | ".join(cells))


gc.disable()
warnings.simplefilter("ignore")
try:
    main()
except ImportError:
    sys.exit(127)
except Exception as problem:
    sys.exit(str(problem) or type(problem).__name__)
