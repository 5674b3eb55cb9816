import datetime as dt
from pathlib import Path

import duckdb
import openpyxl
import pytest
from conftest import cli, cli_json, namespace, write

from text2sql import ConfigError, Text2SQL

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
        ("a.csv", "x,n\na,1\nSubtotal,1\nb,2\n", ["a", "Subtotal", "b"], "look like totals"),
        ("a.csv", "Report:,Sales,\nx,year,n\na,2024,1\nb,2024,2\n", ["a", "b"], "title"),
        ("a.csv", "x\n$10\n€20\n", [10, 20], "mixes units"),
        ("a.csv", "x,n\na,1\n-,-\nb,2\n", ["a", "b"], "dashes"),
    ],
)
def test_an_odd_file_is_read_rightly_or_with_a_warning(name, text, column, warning):
    answer = Text2SQL(write(name, text)).sql("SELECT x FROM a")
    assert [cell for (cell,) in answer.rows] == column
    assert warning in " ".join(answer.warnings) if warning else not answer.warnings
