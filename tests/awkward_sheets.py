"""Forty awkward files, as people and spreadsheets save them. They are model-written, and were held out from tuning."""

import csv
import gzip
import io
from collections.abc import Callable
from datetime import date, timedelta
from itertools import pairwise
from typing import NamedTuple

import openpyxl
import xlsxwriter


class Case(NamedTuple):
    file: str
    write: Callable
    sums: list
    groups: list


class Formula(NamedTuple):
    text: str
    result: object


CASES = {}
DOLLARS = '_($* #,##0.00_);_($* (#,##0.00);_($* "-"??_);_(@_)'


def case(title, file, write, sums, groups=()):
    CASES[title] = Case(file, write, list(sums), list(groups))


def total(rows, column):
    return round(sum(row[column] for row in rows if isinstance(row[column], (int, float))), 6)


def totals(rows, *columns):
    return [total(rows, column) for column in columns]


def split(rows, column=0):
    return {label: [row for row in rows if row[column] == label] for label in (row[column] for row in rows)}


def by(rows, label, column):
    return [(name, total(part, column)) for name, part in split(rows, label).items()]


def first_only(rows):
    """Blank the first column where it repeats the row above."""
    return [[None if i and row[0] == rows[i - 1][0] else row[0], *row[1:]] for i, row in enumerate(rows)]


def runs(rows, first):
    """The ranges to merge in column A, for rows that start at sheet row `first`."""
    starts = [i for i, row in enumerate(first_only(rows)) if row[0] is not None] + [len(rows)]
    return [f"A{first + a}:A{first + b - 1}" for a, b in pairwise(starts) if b - a > 1]


def subtotalled(rows, line):
    return [row for name, part in split(rows).items() for row in [*part, line(name, part)]]


def beside(left, right, width):
    rows = [list(left[i]) if i < len(left) else [] for i in range(max(len(left), len(right)))]
    return [row + [None] * (width - len(row)) + list(right[i] if i < len(right) else []) for i, row in enumerate(rows)]


def comma(number, thousands="."):
    return f"{number:,.2f}".translate({ord(","): thousands, ord("."): ","})


def accounting(number):
    return " $-   " if number == 0 else f" $({-number:,.2f})" if number < 0 else f" ${number:,.2f} "


def sheet(name, rows, merges=(), formats=None, tables=(), bold=(), hidden=False):
    def fill(workbook):
        page = workbook.add_worksheet(name)
        for area in merges:
            page.merge_range(area, "", workbook.add_format())
        for area, options in tables:
            page.add_table(area, options)
        for r, row in enumerate(rows):
            for c, value in enumerate(row):
                code = "yyyy-mm-dd" if isinstance(value, date) else (formats or {}).get(c, "General")
                style = workbook.add_format({"num_format": code, "bold": r + 1 in bold})
                if isinstance(value, Formula):
                    page.write_formula(r, c, value.text, style, value.result)
                elif value is not None:
                    page.write(r, c, value, style)
        if hidden:
            page.hide()

    return fill


def book(*sheets):
    def write(path):
        with xlsxwriter.Workbook(str(path)) as workbook:
            for fill in sheets:
                fill(workbook)

    return write


def uncalculated(rows):
    """A workbook saved by a script: its formulas have no stored result."""

    def write(path):
        workbook = openpyxl.Workbook()
        for row in rows:
            workbook.active.append(row)
        workbook.save(path)

    return write


def named(area, name, header, sums=()):
    columns = [{"header": h, **({"total_function": "sum"} if h in sums else {})} for h in header]
    return area, {"name": name, "columns": columns, "total_row": bool(sums)}


def text(rows, delimiter=",", encoding="utf-8", newline="\r\n"):
    """A delimited file; a row given as a string is written as it is."""

    def write(path):
        out = io.StringIO()
        writer = csv.writer(out, delimiter=delimiter, lineterminator=newline)
        for row in rows:
            if isinstance(row, str):
                out.write(row + newline)
            else:
                writer.writerow(row)
        data = out.getvalue().encode(encoding)
        path.write_bytes(gzip.compress(data, mtime=0) if path.suffix == ".gz" else data)

    return write


# Workbooks

data = [
    ["Hillside", "Apples", 412, 905.5],
    ["Hillside", "Pears", 138, 377.25],
    ["Hillside", "Plums", 96, 310.8],
    ["Riverbank", "Apples", 520, 1144.1],
    ["Riverbank", "Cherries", 75, 618.4],
    ["Old Mill", "Quince", 31, 122.9],
]
grid = [["Harvest 2024"], [], ["Orchard", "Fruit", "Crates", "Value"], *first_only(data)]
case(
    "Merged labels under a merged title",
    "harvest.xlsx",
    book(sheet("Harvest", grid, ["A1:D1", *runs(data, 4)])),
    totals(data, 2, 3),
    by(data, 0, 2),
)

data = [
    ["Ashgrove", 112, 104, 118, 109],
    ["Brookfield", 87, 93, 91, 99],
    ["Castle Hill", 145, 151, 139, 160],
    ["Deanery", 64, 58, 70, 61],
    ["Elm Park", 201, 188, 196, 207],
]
grid = [
    ["School", 2023, None, 2024],
    [None, "Boys", "Girls", "Boys", "Girls"],
    *data,
    ["All schools", *totals(data, 1, 2, 3, 4)],
]
case(
    "Years over a second header row",
    "enrolment.xlsx",
    book(sheet("Roll", grid, ["A1:A2", "B1:C1", "D1:E1"])),
    totals(data, 1, 2, 3, 4),
)

data = [["Tickets", 8420.5], ["Bar", 3115.75], ["Sponsors", 5000], ["Raffle", 642]]
more = [
    ["Marquee", "Tentco", 1, 2950],
    ["Toilets", "Loo Hire", 6, 840],
    ["Bands", "Various", 4, 3600],
    ["First aid", "St John", 2, 415.6],
]
grid = [
    ["Income"],
    ["Source", "Received"],
    *data,
    ["Total income", total(data, 1)],
    [],
    ["Expenditure"],
    ["Item", "Supplier", "Qty", "Paid"],
    *more,
    ["Total expenditure", None, None, total(more, 3)],
    [],
    ["Surplus", None, None, total(data, 1) - total(more, 3)],
]
case(
    "Income stacked over expenditure",
    "fete.xlsx",
    book(sheet("Accounts", grid, bold=[1, 2, 7, 9, 10, 15])),
    [total(data, 1), *totals(more, 2, 3)],
)

data = [["Van 1", 1240], ["Van 2", 987], ["Van 3", 1533], ["Truck", 2871], ["Pool car", 406], ["Minibus", 759]]
more = [["Diesel", 1822.4], ["Petrol", 96.15], ["AdBlue", 58.9], ["Charging", 141.3]]
grid = beside(
    [["Mileage"], ["Vehicle", "Miles"], *data], [["Fuel spend"], ["Fuel", "Cost"], *more, ["Total", total(more, 1)]], 3
)
case(
    "Side by side, of unequal length",
    "fleet.xlsx",
    book(sheet("May", grid, ["A1:B1", "D1:E1"])),
    [total(data, 1), total(more, 1)],
)

head = ["Client", "Matter", "Hours", "Fee"]
data = [
    ["Okafor", "Lease", 6.5, 1430],
    ["Lindgren", "Will", 2, 440],
    ["Okafor", "Dispute", 11.25, 2812.5],
    ["Baptiste", "Sale", 8, 1760],
    ["Chow", "Trademark", 3.75, 937.5],
]
grid = [
    ["Unbilled work"],
    [],
    head,
    *data,
    ["To bill", None, Formula("=SUBTOTAL(109,C4:C8)", total(data, 2)), Formula("=SUBTOTAL(109,D4:D8)", total(data, 3))],
    ["Fees exclude VAT"],
]
case(
    "Named table with a renamed totals row",
    "unbilled.xlsx",
    book(sheet("WIP", grid, tables=[named("A3:D9", "Work", head, head[2:])])),
    totals(data, 2, 3),
    by(data, 0, 3),
)

data = [["Flour", 84], ["Sugar", 37], ["Butter", 22], ["Yeast", 5], ["Salt", 9]]
more = [["Monday", 310], ["Tuesday", 286], ["Wednesday", 342], ["Thursday", 299]]
grid = beside([["Ingredient", "Kg"], *data], [["Day", "Loaves"], *more], 2)
tables = [named("A1:B6", "Pantry", grid[0][:2]), named("C1:D5", "Bakes", grid[0][2:])]
case(
    "Two named tables that touch",
    "bakery.xlsx",
    book(sheet("Week", grid, tables=tables)),
    [total(data, 1), total(more, 1)],
)

data = [
    ["Nord", "Kiel", 41, 12840.5],
    ["Nord", "Bremen", 35, 9975.2],
    ["Nord", "Rostock", 18, 5120],
    ["Süd", "Ulm", 27, 8433.75],
    ["Süd", "Passau", 22, 6190.4],
    ["West", "Trier", 16, 4702.1],
    ["West", "Köln", 58, 17365.9],
]
grid = [
    ["Gebiet", "Filiale", "Aufträge", "Umsatz"],
    *subtotalled(data, lambda name, part: [f"{name} Ergebnis", None, *totals(part, 2, 3)]),
    ["Gesamtergebnis", None, *totals(data, 2, 3)],
]
case(
    "German outline subtotals",
    "umsatz.xlsx",
    book(sheet("Umsatz", grid, formats={3: '#,##0.00 "€"'})),
    totals(data, 2, 3),
    by(data, 0, 3),
)

data = [
    ["Kitchen", "Cabinets", 4200],
    ["Kitchen", "Worktop", 1375],
    ["Kitchen", "Sink", 289.99],
    ["Bathroom", "Tiles", 816.4],
    ["Bathroom", "Shower", 655],
    ["Bathroom", "Plumber", 1120],
    ["Loft", "Insulation", 540],
    ["Loft", "Ladder", 179.5],
]
grid = [
    ["Room", "Item", "Cost"],
    *subtotalled(data, lambda name, part: [None, None, total(part, 2)]),
    [None, None, total(data, 2)],
]
case("Subtotals with no label", "renovation.xlsx", book(sheet("Costs", grid)), totals(data, 2), by(data, 0, 2))

data = [
    [date(2024, 3, 2), "Ann Reilly", 20],
    [date(2024, 3, 4), "Tom Beck", 30],
    [date(2024, 3, 9), "Priya Nair", 50],
    [date(2024, 3, 15), "Joe Marsh", 25],
    [date(2024, 3, 18), "Li Wen", 125],
    [date(2024, 3, 27), "Rotary", 250],
]
case(
    "Gifts that equal the sum above",
    "gifts.xlsx",
    book(sheet("Gifts", [["Date", "Donor", "Gift"], *data])),
    totals(data, 2),
    [("Rotary", data[-1][2])],
)

data = [["Amara", 78, 84], ["Ben", 61, 55], ["Carys", 92, 88], ["Dev", 47, 66], ["Elif", 83, 79], ["Finn", 70, 73]]
grid = [
    ["Pupil", "Paper 1", "Paper 2"],
    *data,
    ["Class average", Formula("=AVERAGE(B2:B7)", total(data, 1) / 6), Formula("=AVERAGE(C2:C7)", total(data, 2) / 6)],
    ["Highest", *(Formula(f"=MAX({x}2:{x}7)", max(row[c] for row in data)) for c, x in [(1, "B"), (2, "C")])],
]
case("Average and highest rows", "marks.xlsx", book(sheet("9B", grid, bold=[1])), totals(data, 1, 2))

data = [[45413 + i, 180 + i * 37 % 53, round(51.2 + i * 29 % 17 * 1.35, 2)] for i in range(14)]
grid = [["Site:", "Unit 4, Dock Road"], ["Meter:", 70418823], ["Exported:", 45428], [], ["Date", "kWh", "Cost"], *data]
case("Bare date serials under a form", "meter.xlsx", book(sheet("Readings", grid)), totals(data, 1, 2))

data = [
    ["Marta", timedelta(hours=38, minutes=30), 712.25],
    ["Ivan", timedelta(hours=41, minutes=15), 804.38],
    ["Grace", timedelta(hours=16), 288],
    ["Omar", timedelta(hours=27, minutes=45), 527.25],
]
grid = [
    ["Name", "Time worked", "Pay"],
    *data,
    [
        "Week 19",
        Formula("=SUM(B2:B5)", sum(row[1] / timedelta(days=1) for row in data)),
        Formula("=SUM(C2:C5)", total(data, 2)),
    ],
]
case(
    "Durations, summed under a period's name",
    "hours.xlsx",
    book(sheet("Hours", grid, formats={1: "[h]:mm", 2: "£#,##0.00"}, bold=[1, 6])),
    totals(data, 2),
)

data = [
    ["Rent", 24000, 24000],
    ["Utilities", 3600, 4188.42],
    ["Travel", 5000, 0],
    ["Rebates", -1200, -1544.1],
    ["Training", 0, 875],
    ["Software", 7250, 6912.37],
]
grid = [
    [],
    [None, "Harbor Dental LLC"],
    [None, "Budget vs. actual"],
    [],
    [None, "Account", "Budget", "Actual"],
    *([None, *row] for row in data),
    [],
    [None, "Net operating expense", *totals(data, 1, 2)],
]
case(
    "Accounting format, away from the corner",
    "budget.xlsx",
    book(sheet("FY24", grid, ["B2:D2", "B3:D3"], {2: DOLLARS, 3: DOLLARS}, bold=[2, 5, 13])),
    totals(data, 1, 2),
)

data = [
    ["A-100", 12, 54.6],
    ["A-205", 7, Formula("=NA()", "#N/A")],
    ["B-310", 30, 201.3],
    ["B-322", 4, 88],
    ["C-018", 0, Formula("=1/0", "#DIV/0!")],
    ["C-440", 19, 133.95],
    ["D-007", 9, 47.7],
]
grid = [["Part", "Qty", "Value"], *data, ["Total", total(data, 1), Formula("=SUM(C2:C8)", "#N/A")]]
case("Errors that spread to the total", "parts.xlsx", book(sheet("Parts", grid)), totals(data, 1, 2))

data = [["Desk", 4, 219], ["Chair", 11, 134.5], ["Lamp", 6, 28.75], ["Shelf", 3, 89], ["Whiteboard", 2, 64.2]]
grid = [
    ["Item", "Qty", "Price", "Line total"],
    *([*row, f"=B{i}*C{i}"] for i, row in enumerate(data, 2)),
    ["TOTAL", "=SUM(B2:B6)", None, "=SUM(D2:D6)"],
]
case("Formulas with no stored result", "order.xlsx", uncalculated(grid), totals(data, 1, 2))

data = [["Leeds", 214, 6420], ["York", 133, 3857], ["Hull", 98, 2646], ["Ripon", 41, 1271]]
head = ["Venue", "Seats sold", "Takings"]
case(
    "Hidden draft beside a cover sheet",
    "tour.xlsx",
    book(
        sheet("Cover", [["Spring tour"], [], ["Prepared by the box office"], ["Final figures are on the next tab"]]),
        sheet("Draft", [head, *([a, b - 20, c - 500] for a, b, c in data)], hidden=True),
        sheet("Final", [head, *data]),
    ),
    totals(data, 1, 2),
    by(data, 0, 2),
)

data = [
    ["00412", 1250, 18340.5],
    ["00877", 64, 912.25],
    ["01009", 3020, 44107],
    ["01350", 418, 6033.8],
    ["02216", 77, 1190.45],
    ["02984", 905, 13212.1],
]
grid = [
    ["Item code", "Units", "Value"],
    *([a, b if i % 2 else f"{b} ", c if i % 3 == 2 else f"{c:,.2f}"] for i, (a, b, c) in enumerate(data)),
]
case("Some numbers stored as text", "stock.xlsx", book(sheet("Stock", grid)), totals(data, 1, 2))

data = [
    ["January", 61, 1830.5],
    ["February", 48, 1392],
    ["March", 73, 2263.25],
    ["April", 95, 3087.5],
    ["May", 120, 4140],
]
notes = [[], ["Boiler out 3-9 Jan"], [], ["Check with Sue!"], [], ["Target nights", 500]]
grid = [
    *beside([["Month", "Nights", "Revenue"], *data], notes, 4),
    [],
    ["* May is provisional"],
    ["Source: booking diary, 2024"],
]
case("Margin notes and footnotes", "hostel.xlsx", book(sheet("Nights", grid)), totals(data, 1, 2))

data = [
    [f"PO-{7100 + i}", ["Acme", "Birch & Co", "Corvid"][i % 3], round(140 + i * 173 % 611 * 1.07, 2)] for i in range(12)
]
grid = [
    row
    for p in range(3)
    for row in [
        ["Open purchase orders", None, f"Page {p + 1} of 3"],
        ["Order", "Vendor", "Amount"],
        *data[p * 4 : p * 4 + 4],
        [],
    ]
]
case(
    "A printed report's pages",
    "orders.xlsx",
    book(sheet("Report", [*grid, ["Report total", None, total(data, 2)]])),
    totals(data, 2),
    by(data, 1, 2),
)

data = [
    ["関東", "東京", 320, 4820000],
    ["関東", "横浜", 185, 2615000],
    ["関東", "千葉", 97, 1308000],
    ["関西", "大阪", 268, 3944000],
    ["関西", "神戸", 112, 1571000],
]
body = subtotalled(data, lambda name, part: [name, "小計", *totals(part, 2, 3)])
grid = [
    ["支店別売上"],
    [None, None, None, "単位:円"],
    ["地域", "支店", "件数", "売上"],
    *first_only(body),
    ["合計", None, *totals(data, 2, 3)],
]
case(
    "Japanese subtotals inside merged groups",
    "uriage.xlsx",
    book(sheet("売上", grid, [*runs(body, 4), "A11:B11"], {3: "¥#,##0"})),
    totals(data, 2, 3),
    by(data, 0, 3),
)

data = [
    ["Entrées", "Soupe", 46, 322],
    ["Entrées", "Terrine", 31, 279],
    ["Plats", "Confit", 58, 1131],
    ["Plats", "Cabillaud", 44, 946],
    ["Plats", "Risotto", 27, 445.5],
    ["Desserts", "Tarte", 52, 390],
    ["Desserts", "Mousse", 39, 253.5],
]
grid = [["Article", "Quantité", "Montant"]]
for name, part in split(data).items():
    grid += [[name], *(row[1:] for row in part), ["Sous-total", *totals(part, 2, 3)]]
case(
    "French sections with subtotals",
    "carte.xlsx",
    book(sheet("Ventes", [*grid, ["Total général", *totals(data, 2, 3)]])),
    totals(data, 2, 3),
)

data = [
    ["Northshire", 5210, 318],
    ["Eastmoor", 3877, 254],
    ["Southvale", 6402, ".."],
    ["Westcliff", 2965, 171],
    ["Isles", 418, 23],
]
grid = [
    ["Table 3. Dwellings completed, by district"],
    [],
    ["District", "Private", "Social"],
    [None, "(units)", "(units)"],
    ["Total", *totals(data, 1, 2)],
    *data,
    [],
    [".. not available"],
]
case("Units row, and the total on top", "dwellings.xlsx", book(sheet("T3", grid, bold=[1, 3, 5])), totals(data, 1, 2))

head = ["Supplier", "Invoices", "Spend"]
data = [
    ["Shell", 14, 2210.4],
    ["Total", 9, 1675.25],
    ["Esso", 6, 803.1],
    ["Sum Logistics", 3, 950],
    ["Total Tyres Ltd", 2, 612.8],
]
case(
    "Suppliers whose names sound like totals",
    "suppliers.xlsx",
    book(sheet("Spend", [head, *data], tables=[named("A1:C6", "Suppliers", head)])),
    totals(data, 1, 2),
    by(data, 0, 2),
)

data = [["Design", 12, 85, 1020], ["Build", 34, 70, 2380], ["Testing", 9, 60, 540], ["Hosting", 1, 240, 240]]
net = total(data, 3)
grid = [
    ["INVOICE"],
    ["Number", "2024-031"],
    ["Date", date(2024, 6, 3)],
    ["Bill to", "Fenwick Books"],
    [],
    ["Description", "Qty", "Rate", "Amount"],
    *data,
    [None, None, "Subtotal", Formula("=SUM(D7:D10)", net)],
    [None, None, "VAT 20%", Formula("=D11*0.2", net * 0.2)],
    [None, None, "Amount due", Formula("=D11+D12", net * 1.2)],
    [],
    ["Payment within 30 days, please."],
]
case("An invoice", "invoice.xlsx", book(sheet("Invoice", grid, ["A1:D1", "A15:D15"])), totals(data, 1, 3))

data = [
    [a, b, c, b + c]
    for a, b, c in [("Café", 1840, 2215), ("Cacau", 730, 655), ("Soja", 9120, 8470), ("Milho", 4388, 5102)]
]
grid = [
    ["Soma de Toneladas", "Rótulos de Coluna"],
    ["Rótulos de Linha", "Santos", "Paranaguá", "Total Geral"],
    *data,
    ["Total Geral", *totals(data, 1, 2, 3)],
]
case("A pasted Portuguese pivot", "cargas.xlsx", book(sheet("Planilha1", [[], [], *grid])), totals(data, 1, 2))

data = [
    ["Хирургия", "Январь", 142, 981],
    ["Хирургия", "Февраль", 128, 874],
    ["Терапия", "Январь", 233, 2015],
    ["Терапия", "Февраль", 251, 2190],
]
more = [["Врачи", 37], ["Медсёстры", 84], ["Санитары", 26], ["Регистраторы", 7]]
grid = [
    ["Отделение", "Месяц", "Стационар"],
    [None, None, "Пациенты", "Койко-дни"],
    *first_only(data),
    ["Итого", None, *totals(data, 2, 3)],
    [],
    [],
    ["Должность", "Человек"],
    *more,
    ["Всего", total(more, 1)],
]
case(
    "Russian merges over a second table",
    "otchet.xlsx",
    book(sheet("Лист1", grid, ["A1:A2", "B1:B2", "C1:D1", *runs(data, 3), "A7:B7"])),
    [*totals(data, 2, 3), total(more, 1)],
    by(data, 0, 2),
)

# Text files

data = [
    ["02.04.2024", "Bäckerei Müller", -14.8],
    ["03.04.2024", "Gehalt", 3184.55],
    ["05.04.2024", "Miete", -1120],
    ["11.04.2024", "Bäckerei Müller", -9.35],
    ["19.04.2024", "Stadtwerke", -187.62],
]
grid = [
    "Konto:;Girokonto 4471",
    "Zeitraum:;01.04.2024 - 30.04.2024",
    "",
    ["Buchungstag", "Empfänger", "Betrag"],
    *([a, b, comma(c) + " €"] for a, b, c in data),
    "",
    ["Kontostand", "", comma(5402.17) + " €"],
]
case("A German bank statement", "umsaetze.csv", text(grid, ";", "cp1252"), totals(data, 2), by(data, 1, 2))

data = [
    ["Consulting", 12450, 9800.5],
    ["Refunds", -1320.75, 0],
    ["Licences", 0, 4100],
    ["Interest", 86.12, 91.4],
    ["Write-offs", -450, -2275.3],
]
grid = [
    ["Line", " Q1 ", " Q2 "],
    *([a, accounting(b), accounting(c)] for a, b, c in data),
    ["", "", ""],
    ["", *map(accounting, totals(data, 1, 2))],
]
case("Accounting text with a bare total", "ledger.csv", text(grid, encoding="utf-8-sig"), totals(data, 1, 2))

data = [["りんご", 120, 18000], ["みかん", 340, 27200], ["ぶどう", 45, 31500], ["りんご", 80, 12400], ["桃", 36, 14400]]
grid = [
    ["商品名", "数量", "金額"],
    *([a, b, f"{c:,}円"] for a, b, c in data),
    ["総計", total(data, 1), f"{total(data, 2):,}円"],
]
case("Shift JIS with yen", "kudamono.csv", text(grid, encoding="cp932"), totals(data, 1, 2), by(data, 0, 1))

data = [
    ["Москва", 48, 125400.5],
    ["Казань", 17, 38950],
    ["Пермь", 9, 17420.75],
    ["Москва", 22, 61033.2],
    ["Самара", 13, 29870.4],
]
grid = [
    ["Город", "Заказы", "Сумма, руб."],
    *([a, b, comma(c, "\xa0")] for a, b, c in data),
    ["ИТОГО:", total(data, 1), comma(total(data, 2), "\xa0")],
]
case("Windows Cyrillic, grouped by spaces", "zakazy.csv", text(grid, ";", "cp1251"), totals(data, 1, 2), by(data, 0, 2))

data = [["Été 2024", 18420, 612.4], ["Rentrée", 9310, 288.15], ["Noël", 26775, 1403.9], ["Pâques", 4188, 131.05]]
grid = [
    "Campaign report",
    '"January 1, 2024 - December 31, 2024"',
    ["Campaign", "Impressions", "Cost"],
    *([a, f"{b:,}", c] for a, b, c in data),
    ["Total: Account", f"{total(data, 1):,}", total(data, 2)],
]
case("A UTF-16 advertising export", "campaigns.tsv", text(grid, "\t", "utf-16"), totals(data, 1, 2), by(data, 0, 2))

data = [[f"2024-09-{i + 1:02}", round(i * 7 % 11 * 1.3, 1), 210 + i * 43 % 190] for i in range(16)]
grid = [
    "# Station: Cairn Top, 644 m",
    "# Columns: date, rain (mm), sun (minutes)",
    "#",
    ["date", "rain_mm", "sun_min"],
    *data[:9],
    "# gauge cleaned, battery replaced",
    *data[9:],
    "# end of file, 16 records",
]
case("Comments in a compressed log", "weather.csv.gz", text(grid, newline="\n"), totals(data, 1, 2))

data = [
    ["4500112", "Bolts, M8", 1200, 348.6],
    ["4500113", "Gasket", 40, 1092],
    ["4500119", "Return, pump", -1, -2150],
    ["4500124", "Bearing", 16, 3411.84],
    ["4500131", "Return, hose", -12, -96.24],
]
grid = [
    ["Document", "Material", "Quantity", "Value"],
    *([a, b, *(f"{-n:,}-" if n < 0 else f"{n:,} " for n in (c, d))] for a, b, c, d in data),
]
case("Pipes and trailing minus signs", "movements.csv", text(grid, "|"), totals(data, 2, 3))

data = [
    [f"T{301 + i}", ["Billing", "Login", "Delivery"][i * i % 5 % 3], f"0:{12 + i * 4}:30", 2 + i * 5 % 7]
    for i in range(11)
]
head = ["ticket", "queue", "handling_time", "replies"]
case(
    "Exports joined end to end",
    "tickets.csv",
    text([head, *data[:4], head, *data[4:7], head, *data[7:]]),
    totals(data, 3),
    by(data, 1, 3),
)

data = [["Pune", 14, 1245000], ["Surat", 9, 786500], ["Kochi", 21, 10432750], ["Indore", 4, 98200]]


def rupees(number):
    digits = str(number)
    pairs = [digits[max(end - 2, 0) : end] for end in range(len(digits) - 3, 0, -2)]
    return "₹ " + ",".join([*reversed(pairs), digits[-3:]])


grid = [
    ["S.No.", "Branch", "Loans", "Disbursed"],
    *([i, a, b, rupees(c)] for i, (a, b, c) in enumerate(data, 1)),
    ["", "Grand Total", total(data, 1), rupees(total(data, 2))],
]
case("Rupees in lakhs", "loans.csv", text(grid), totals(data, 1, 2))

data = [["Espresso", 212, 593.6], ["Latte", 347, 1318.6], ["Tea", 129, 322.5], ["Scone", 88, 272.8]]
more = [["Card", 1988.15], ["Cash", 402.3], ["Voucher", 45], ["App", 133.9]]
grid = [
    "Sales by item,,",
    ["Item", "Sold", "Gross"],
    *data,
    ",,",
    "Payments,,",
    ["Method", "Collected", ""],
    *([*row, ""] for row in more),
]
case("Two tables in one till export", "till.csv", text(grid), [*totals(data, 1, 2), total(more, 1)])

data = [
    ["Łódź", "Żurek", 34, 1428.5],
    ["Łódź", "Gołąbki", 51, 2193],
    ["Poznań", "Żurek", 28, 1176.25],
    ["Poznań", "Śledź", 19, 532.8],
    ["Poznań", "Pierogi", 77, 2964.5],
]
body = [
    *subtotalled(data, lambda name, part: [f"Razem {name}", "", *totals(part, 2, 3)]),
    ["Ogółem", "", *totals(data, 2, 3)],
]
grid = ["sep=;", ["Miasto", "Danie", "Ilość", "Wartość"], *([*row[:3], comma(row[3], " ") + " zł"] for row in body)]
case("Polish subtotals after a sep line", "sprzedaz.csv", text(grid, ";", "cp1250"), totals(data, 2, 3), by(data, 0, 3))

data = [["Zürich", 12450.5, 3], ["Genève", 8920, 4], ["Basel", 640.25, 7], ["Lugano", 1003.8, 2], ["Bern", 15775, 16]]
grid = [["Standort", "Miete", "Parkplätze"], *([a, f"CHF {b:,.2f}".replace(",", "'"), c] for a, b, c in data)]
case("Swiss francs and chance sums", "mieten.csv", text(grid, ";"), totals(data, 1, 2), by(data, 0, 1))

data = [
    ["Málaga", 118, 96.5, 131, 104.25],
    ["Cádiz", 74, 61.2, 69, 58.9],
    ["Jaén", 39, 28.75, 47, 35.1],
    ["Córdoba", 85, 70.4, 92, 77.65],
]
body = [*data, ["Suma", *totals(data, 1, 2, 3, 4)], ["Promedio", *(n / 4 for n in totals(data, 1, 2, 3, 4))]]
grid = [
    ";Enero;;Febrero;",
    "Provincia;Envíos;Toneladas;Envíos;Toneladas",
    *([row[0], *(f"{n:g}".replace(".", ",") for n in row[1:])] for row in body),
    "",
    "Fuente: elaboración propia",
]
case(
    "Spanish two-row header, sum and mean",
    "envios.csv",
    text(grid, ";", "latin-1"),
    totals(data, 1, 2, 3, 4),
    by(data, 0, 1),
)

data = [
    ["北京", 156, 48200.5],
    ["上海", 203, 67115],
    ["广州", "#N/A", 30980.25],
    ["成都", 88, "#REF!"],
    ["上海", 47, 15230.8],
    ["杭州", 71, 22406],
]
grid = ["销售汇总表", ["城市", "订单数", "销售额"], *data, "备注:数据截至六月底"]
case(
    "Chinese tabs with error text",
    "xiaoshou.tsv",
    text(grid, "\t", "gbk"),
    totals(data, 1, 2),
    [("上海", dict(by(data, 0, 2))["上海"])],
)
