import csv
import datetime as dt
import gzip
import subprocess
from pathlib import Path

import duckdb
import openpyxl
import pytest
import xlsxwriter
from conftest import cli, cli_json, command, namespace, until, write

from text2sql import ConfigError, Text2SQL
from text2sql.testing import ScriptedModel

ROWS = [("00123", "Crème", 1234.5, dt.date(2024, 1, 31)), ("04500", "Oslo", -7.25, dt.date(2024, 2, 3))]
CLEAN = "zip,city,total,day\n00123,Crème,1234.5,2024-01-31\n04500,Oslo,-7.25,2024-02-03\n"
SAVED = {
    "clean": CLEAN.encode(),
    "bom and crlf": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "german": "zip;city;total;day\n00123;Crème;1.234,50;31.01.2024\n04500;Oslo;-7,25;03.02.2024\n".encode("cp1252"),
    "american": 'zip,city,total,day\n00123,Crème,"$1,234.50",1/31/2024\n04500,Oslo,($7.25),2/3/24\n'.encode(),
    "month names": CLEAN.replace("2024-01-31", "31 Jan 2024").replace("2024-02-03", '"February 3, 2024"').encode(),
    "title and empty rows": ("Sales report,,,\nExported today\n\n" + CLEAN.replace("-31", "-31\n,,,")).encode(),
    "declared and padded": ("sep=;\n" + CLEAN.replace(",", " ; ").replace("\n", ";\n")).encode(),
    "total and footnote": f"{CLEAN}Total,,1227.25,\n\nSource: finance\n".encode(),
}


def rows(db, sql="SELECT zip, city, total, day FROM sales"):
    answer = Text2SQL(db).sql(sql)
    assert answer.status == "answered", answer.error
    return answer.rows


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_gives_the_clean_rows(form):
    Path("sales.csv").write_bytes(SAVED[form])
    assert rows("sales.csv") == ROWS


def test_what_is_left_out_or_kept_as_text_is_said():
    write("sales.csv", "a,n\n" + "x,1\n" * 9 + "y,many\nTotal,9\n")
    said = " ".join(Text2SQL("sales.csv").sql("SELECT 1").warnings)
    assert "sales.csv:12 is left out" in said
    assert "sales.csv:11: n is kept as text, because 'many'" in said


@pytest.mark.parametrize(
    ("text", "words", "settings", "first"),
    [
        ("a,day\nx,01/02/2024\n", "date_order", {"date_order": "dmy"}, dt.date(2024, 2, 1)),
        ("a,day\nx,24-01-15\n", "the year first", {"date_order": "ymd"}, dt.date(2024, 1, 15)),
        ("a;n\nx;1.234\n", "decimal", {"decimal": ","}, 1234),
        ("a,n\nx,1\ny,2,3\nz,4\n", r"sales.csv:3: this row has 3 cells", None, None),
        ('a,n\nx,1\n"y,2\nz,4\n', r"sales.csv:3: a quote", None, None),
    ],
)
def test_what_is_ambiguous_or_broken_is_not_guessed(text, words, settings, first):
    path = write("sales.csv", text)
    with pytest.raises(ConfigError, match=words):
        Text2SQL(path)
    if settings:
        namespace(path, files=settings)
        assert rows(None, "SELECT * FROM sales") == [("x", first)]


def test_a_folder_of_workbooks_parquet_and_json_lines():
    book = openpyxl.Workbook()
    book.active.title = "sales"
    for row in [["Report"], [], [None, "zip", "city", "total", "day"], *([None, *row] for row in ROWS)]:
        book.active.append(row)
    book.create_sheet("empty")
    book.create_sheet("Team list").append(["name"])
    write("data/zones.jsonl", '{"zip": "00123", "zone": 1}\n\n{"zip": "04500", "zone": 2}\n')
    book.save("data/book.xlsx")
    duckdb.sql("COPY (SELECT 2 AS zone, 'north' AS label) TO 'data/labels.parquet'")
    assert rows("data") == ROWS
    assert rows("data", "SELECT city, label FROM sales JOIN zones USING (zip) JOIN labels USING (zone)") == [
        ("Oslo", "north")
    ]
    assert rows("data", 'SELECT name FROM "Team list"') == []


def test_other_files_stay_locked_and_a_change_is_seen(monkeypatch):
    path, agent = write("sales.csv", CLEAN), Text2SQL(write("sales.csv", CLEAN))
    path.write_text(CLEAN + "1,Rome,1,2024-01-01\n", encoding="utf-8")
    assert agent.sql("SELECT count(*) FROM sales").rows == [(3,)]
    monkeypatch.setattr(agent.view.source.database, "guard", lambda sql, access: sql)
    assert "disabled" in agent.sql("SELECT * FROM read_csv('sales.csv')").error


def test_the_command_and_its_errors():
    assert cli_json("sql", "SELECT sum(total) FROM sales", "--db", write("sales.csv", CLEAN))["rows"] == [[1227.25]]
    for name in ("bad.xlsx", "bad.parquet", "bad.jsonl"):
        done = cli("sql", "SELECT 1", "--db", write(name, "{ not that"))
        assert (done.returncode, name in done.stderr.replace("\n", "")) == (2, True)


@pytest.mark.parametrize(
    ("name", "text", "column", "warning"),
    [
        ("a.tsv", 'x\tn\n"Big box\t1\nSmall\t2\nTV 32"\t3\n', ['"Big box', "Small", 'TV 32"'], ""),
        ("a.tsv", 'x\tn\n"Heroes" live\t1\n"Open\t2\nEnd\t3\n', ['"Heroes" live', '"Open', "End"], ""),
        ("a.tsv", 'x\tn\n"two\nlines"\t1\n', ["two\nlines"], ""),
        ("a.csv", "x\n2024-01-01T10:00:00-05:00\n", [dt.datetime(2024, 1, 1, 15)], "UTC"),
        ("a.csv", "x\n25/12/65\n25/12/2065\n", [dt.date(1965, 12, 25), dt.date(2065, 12, 25)], ""),
        ("a.csv", "x\n1.2.10\n1.3.11\n", ["1.2.10", "1.3.11"], ""),
        ("a.jsonl", '{"x": "01-02-2024"}\n', ["01-02-2024"], ""),
        ("a.jsonl", '{"x": "2024-02-01"}\n', [dt.date(2024, 2, 1)], ""),
        ("a.csv", "x,n\na,1\nb,2\nTotal,3\nSource: finance,\n", ["a", "b"], "left out"),
        ("a.csv", "x,n\na,1\nSubtotal,1\nb,2\n", ["a", "b"], "left out"),
        ("a.csv", "x,n\na,1\nSubtotal,7\nb,2\n", ["a", "Subtotal", "b"], "look like totals"),
        ("a.csv", "x,n\na,10\nb,20\nc,30\n", ["a", "b", "c"], "look like totals"),
        ("a.csv", "x,n\na,10\nb,20\n小计,30\n", ["a", "b"], "left out"),
        ("a.csv", "x,unit,n\na,kg,10\nb,kg,20\nTotal,kg,30\n", ["a", "b"], "left out"),
        ("a.csv", "x,n\na,10.5\nb,21\nc,7\nHamtas,38.5\n", ["a", "b", "c"], "left out"),
        ("a.csv", "x,n\na,10\nb,20\n,30\nc,1\nd,2\n,3\n,33\n", ["a", "b", "c", "d"], "left out"),
        ("a.csv", "x,n\na,10\nb,21\nTotal,31\nAverage,15.5\n", ["a", "b"], "left out"),
        ("a.csv", "x,n\nTotal,30\na,10\nb,20\n", ["a", "b"], "left out"),
        ("a.csv", "x,n\nWorld,60\na,10\nb,50\n", ["World", "a", "b"], "look like totals"),
        ("a.csv", "x,n\nFruit,30\na,10\nb,20\nVeg,12\nc,5\nd,7\n", ["a", "b", "c", "d"], "left out"),
        ("a.csv", "x,n\na,33\nb,33\nc,33\nTotal sales,100\n", ["a", "b", "c"], "left out"),
        ("a.csv", "x,n,p\na,10,1%\nb,25,3%\nAll,35,2%\n", ["a", "b", "All"], "look like totals"),
        ("a.csv", "x,n\nShell,380\nBP,240\nTotal,200\n", ["Shell", "BP", "Total"], "look like totals"),
        ("a.csv", "x,t,n\na,A,10\nb,B,20\nc,,30\nd,A,7\n", ["a", "b", "c", "d"], "look like totals"),
        ("a.csv", "x,t,n,m\na,A,1,500\nb,B,0,610\nc,C,1,430\nd,,2,390\n", ["a", "b", "c", "d"], ""),
        ("a.csv", "x,n,m\na,1500,14\nb,1800,9\nc,,\nd,2000,1950\ne,1700,3\n", ["a", "b", "c", "d", "e"], ""),
        ("a.csv", "x,2024-01-01,2024-02-01\na,1,2\nb,3,9\n", ["a", "b"], ""),
        ("a.csv", "x,y\n1.200 €,a\n950 €,b\n", [1.2, 950], "decimal point"),
        ("a.csv", "x,n\nShell,4\nTotal Energies,9\nBP,2\n", ["Shell", "Total Energies", "BP"], ""),
        ("a.csv", "# exported today, by tool, v2\nx,y,z\n1,2,3\n4,5,9\n", [1, 4], "title"),
        ("a.csv", "x,y\n1.5,a\n..,b\n..,c\n10.5,d\n", [1.5, None, None, 10.5], "counts as empty"),
        ("a.csv", "x,y\n$-,a\n$ (1.50),b\n$7,c\n", [0, -1.5, 7], ""),
        ("a.csv", "x;y\n1 234,50 zł;a\n7,00 zł;b\n", [1234.5, 7], ""),
        ("a.csv", 'x,y\n"₹1,23,456",a\n₹7,b\n', [123456, 7], ""),
        ("a.csv", "x,y\n26:00,a\n9:30,b\n", [26, 9.5], "hours"),
        ("a.csv", "x,y\n2024-01-01,a\n45293,b\n", [dt.date(2024, 1, 1), dt.date(2024, 1, 2)], "number_columns"),
        ("a.csv", "x,y\n45292,a\n45299,b\n", [45292, 45299], ""),
        ("a.csv", "x,y\nN,1\n,7\n,2\nS,4\n,9\n", ["N", None, None, "S", None], "fill_down"),
        ("a.csv", "Report:,Sales,\nx,year,n\na,2024,1\nb,2024,2\n", ["a", "b"], "title"),
        ("a.csv", "x\n$10\n€20\n", [10, 20], "mixes units"),
        ("a.csv", "x,n\na,1\n-,-\nb,2\n", ["a", "b"], "dashes"),
    ],
)
def test_an_odd_file_is_read_rightly_or_with_a_warning(name, text, column, warning):
    answer = Text2SQL(write(name, text)).sql("SELECT x FROM a")
    assert [cell for (cell,) in answer.rows] == column
    assert warning in " ".join(answer.warnings) if warning else not answer.warnings


def workbook(rows, prepare=lambda sheet: None):
    with xlsxwriter.Workbook("book.xlsx", {"default_date_format": "[h]:mm"}) as book:
        sheet = book.add_worksheet()
        prepare(sheet)
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return "book.xlsx"


def tables(db):
    agent = Text2SQL(db)
    answers = {table.name: agent.sql(f'FROM "{table.name}"') for table in agent.view.catalog}
    return {name: [tuple(answer.columns), *answer.rows] for name, answer in answers.items()}


SHEETS = {
    "merged labels, and a merged amount": (
        [["region", "shop", "sales", "rent"], ["N", "a", 10, 5], [None, "b", 20], ["S", "c", 7, 9]],
        lambda sheet: [sheet.merge_range(cells, "") for cells in ("A2:A3", "D2:D3")],
        {"book": [("region", "shop", "sales", "rent"), ("N", "a", 10, 5), ("N", "b", 20, None), ("S", "c", 7, 9)]},
    ),
    "a header of two rows": (
        [
            ["shop", 2023, None, 2024],
            [None, "units", "sales", "units", "sales"],
            ["a", 1, 10, 2, 20],
            ["b", 2, 9, 3, 8],
        ],
        lambda sheet: [sheet.merge_range(cells, "") for cells in ("A1:A2", "B1:C1", "D1:E1")],
        {
            "book": [
                ("shop", "2023 units", "2023 sales", "2024 units", "2024 sales"),
                ("a", 1, 10, 2, 20),
                ("b", 2, 9, 3, 8),
            ]
        },
    ),
    "stacked": (
        [
            ["shop", 2023],
            ["a", 10],
            ["b", 20],
            [],
            ["shop", 2024],
            ["a", 11],
            [],
            ["Staff"],
            ["who", "age", "team"],
            ["c", 30, "x"],
        ],
        None,
        {
            "book": [("shop", "2023"), ("a", 10), ("b", 20)],
            "book_2": [("shop", "2024"), ("a", 11)],
            "book_3": [("who", "age", "team"), ("c", 30, "x")],
        },
    ),
    "side by side, with a note": (
        [["shop", "n", None, "city", "m"], ["a", 1, None, "x", 5], ["b", 2, None, None, None, None, "Ask Ana"]],
        None,
        {"book": [("shop", "n"), ("a", 1), ("b", 2)], "book_2": [("city", "m"), ("x", 5)]},
    ),
    "Excel's own tables, which touch": (
        [[], ["a", 1, "x", 5], ["b", 2, "y", 9]],
        lambda sheet: [
            sheet.add_table(cells, {"name": name, "columns": [{"header": "k"}, {"header": "n"}]})
            for name, cells in {"Sales": "A1:B3", "Costs": "C1:D3"}.items()
        ],
        {"Sales": [("k", "n"), ("a", 1), ("b", 2)], "Costs": [("k", "n"), ("x", 5), ("y", 9)]},
    ),
    "durations and serials": (
        [["worked", "pay date"], [dt.timedelta(hours=26), 45292], [dt.timedelta(hours=9), 45293]],
        None,
        {"book": [("worked", "pay date"), (26, dt.date(2024, 1, 1)), (9, dt.date(2024, 1, 2))]},
    ),
}


@pytest.mark.parametrize("name", SHEETS)
def test_a_sheet_as_people_make_it(name):
    cells, prepare, wanted = SHEETS[name]
    assert tables(workbook(cells, prepare or (lambda sheet: None))) == wanted
    assert Text2SQL("book.xlsx").sql("SELECT 1").warnings


def test_a_number_cell_keeps_its_value_beside_text_with_a_decimal_comma():
    book = workbook([["kg", "price", "sales to date"], [1.125, "2,50 €", 45292], [4, "3,10 €", 45293]])
    assert tables(book)["book"][1:] == [(1.125, 2.5, 45292), (4, 3.1, 45293)]


def test_errors_formulas_without_a_result_and_hidden_sheets_are_said():
    book = openpyxl.Workbook()
    for row in [["a", "n"], ["x", "=1+1"], ["y", "#DIV/0!"], ["z", 3]]:
        book.active.append(row)
    book.create_sheet("old").append(["name"])
    book["old"].sheet_state = "hidden"
    book.save("book.xlsx")
    said = cli("schema", "--db", "book.xlsx").stdout
    for part in ("no stored result, from B2", "error, from B3", "sheet old is hidden", "sheet Sheet, header in line 1"):
        assert part in said


def test_a_bad_file_costs_only_itself_and_others_are_unpacked_and_decoded():
    write("data/bad.xlsx", "not that")
    Path("data/sales.csv.gz").write_bytes(gzip.compress(CLEAN.encode("cp1252")))
    Path("data/cities.csv").write_bytes("城市,金额\n北京,10\n".encode("gbk"))
    assert (rows("data"), rows("data", "FROM cities")) == (ROWS, [("北京", 10)])
    assert any("bad.xlsx" in warning for warning in Text2SQL("data").sql("SELECT 1").warnings)


def test_parquet_is_read_where_it_lies(home, monkeypatch):
    Path("lake[1]").mkdir()
    sales = "SELECT hash(range) AS n, 2023 + range % 2 AS year FROM range(200000)"
    duckdb.execute(f"COPY ({sales}) TO 'parts' (FORMAT parquet, PARTITION_BY year)")
    duckdb.execute("COPY (SELECT 1 AS n) TO 'other.parquet'")
    agent = Text2SQL(Path("parts").rename("lake[1]/sales"))
    assert agent.sql("SELECT year, count(n) FROM sales GROUP BY 1 ORDER BY 1").rows == [
        (2023, 100_000),
        (2024, 100_000),
    ]
    assert sum(file.stat().st_size for file in (home / "cache" / "tables").rglob("*.duckdb")) < 600_000
    assert rows("lake[1]", "SELECT count(*) FROM sales") == [(200_000,)]
    monkeypatch.setattr(agent.view.source.database, "guard", lambda sql, access: sql)
    assert agent.sql("FROM 'other.parquet'").status == "failed"


def test_files_of_one_shape_become_one_table_on_request():
    for month, text in {"01": "a,n\nx,1\n", "02": "n,a\n2.5,y\n"}.items():
        write(f"data/sales_2024-{month}.csv", text)
    namespace("data", files={"combine": True})
    assert tables(None) == {"sales": [("a", "n", "source"), ("x", 1, "sales_2024-01"), ("y", 2.5, "sales_2024-02")]}


@pytest.mark.parametrize(("setting", "count"), [({"totals": "keep"}, 6), ({"totals": "drop"}, 4), ({}, 5)])
def test_a_setting_decides_about_totals(setting, count):
    namespace(write("sales.csv", "x,n\na,10\nb,20\nc,30\nd,7\ne,1\nTotal,8\n"), files=setting)
    assert rows(None, "SELECT count(*) FROM sales") == [(count,)]


LONG = "id,day,amount,note\n" + "".join(f"{n},2024-01-{1 + n % 28:02},{n % 97}.5,a\n" for n in range(1, 12_001))
LONG_SUM = sum(n % 97 + 0.5 for n in range(1, 12_001))


@pytest.mark.parametrize(
    ("ending", "more"),
    [
        (b"", 0),
        (f",,{LONG_SUM},\n".encode(), 0),
        (f"Total,,{LONG_SUM},\n\nSource: finance\n".encode(), 0),
        (b'12001,2024-02-01,"$1,000.00",Cr\xe8me\r\n', 1000),
        (b"id,day,amount,note\n12001,2024-02-01,2,b\n", 2),
    ],
)
@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_the_end_of_a_long_file_is_read_as_carefully_as_its_start(ending, more, kind):
    Path("book.csv").write_bytes(b"Report\n\n" + LONG.encode() + ending)
    if kind == "xlsx":
        lines = csv.reader(Path("book.csv").read_text(encoding="cp1252").splitlines())
        workbook([[float(cell) if cell.replace(".", "").isdigit() else cell for cell in row] for row in lines])
    found = rows(f"book.{kind}", "SELECT count(*), sum(amount), min(day), max(id) FROM book")
    assert found == [(12_000 + bool(more), LONG_SUM + more, dt.date(2024, 1, 1), 12_000 + bool(more))]


def test_a_killed_load_leaves_nothing_behind(home):
    write("sales.csv", LONG + '0,2024-01-01,"$1.00",a\n' * 1_000_000)
    with subprocess.Popen(command("schema", "--db", "sales.csv"), stderr=subprocess.PIPE) as process:
        assert b"Reading sales.csv" in process.stderr.readline()
        process.kill()
    until(lambda: not list((home / "cache" / "tables").glob("*/*")), 10)


@pytest.mark.parametrize("shares", [True, False])
def test_the_unit_in_a_title_reaches_the_model_unless_values_are_withheld(shares):
    namespace(
        write("targets.csv", "Targets (EUR thousands)\n\nregion,target\nWest,800\nEast,450\n"), share_values=shares
    )
    model = ScriptedModel("SELECT sum(target) FROM targets")
    answer = Text2SQL(model=model).ask("The total target")
    assert (answer.rows, answer.notes) == ([(1250,)], ["targets: Its title is “Targets (EUR thousands)”."])
    assert ("EUR thousands" in model.prompts[0]) == shares


def test_a_sum_over_dollars_and_euros_is_doubted():
    sql = "SELECT sum(paid) FROM costs"
    agent = Text2SQL(write("costs.csv", "city,paid\nA,$10\nB,€20\nC,$7\n"), ScriptedModel(lambda _: sql))
    answer = agent.ask("What was paid?")
    assert (answer.confidence, "adds up cells that had different units ($, €)" in answer.warnings[-1]) == ("low", True)
