"""Forty more awkward files. They are model-written, and were held out from tuning."""

from datetime import date, timedelta

from awkward_sheets import (
    Formula,
    beside,
    book,
    by,
    case,
    comma,
    first_only,
    named,
    runs,
    sheet,
    split,
    text,
    total,
    totals,
)


def summed(rows, first, *columns, call="SUM("):
    """Formulas that add up columns of rows that start at sheet row `first`."""
    last = first + len(rows) - 1
    return [Formula(f"={call}{chr(65 + c)}{first}:{chr(65 + c)}{last})", total(rows, c)) for c in columns]


def workbook(title, file, grid, sums, groups=(), name="Sheet1", **options):
    case(title, file, book(sheet(name, grid, **options)), sums, groups)


# Workbooks

data = [["Zuid", "Breda", 14, 3120.5], ["Zuid", "Venlo", 9, 1877.25], ["Zuid", "Weert", 21, 4410.8]]
data += [["Oost", "Zwolle", 17, 3654], ["Oost", "Almelo", 6, 1209.9], ["Noord", "Assen", 11, 2388.4]]
grid = [["Fietsverhuur, tweede kwartaal"], ["Bedragen exclusief btw"], [], ["Regio", "Vestiging", "Fietsen", "Omzet"]]
for name, part in split(data).items():
    grid += [*part, [f"Totaal {name}", None, *totals(part, 2, 3)], []]
grid += [["Eindtotaal", None, *totals(data, 2, 3)]]
workbook("Dutch subtotals with gaps and a group of one", "verhuur.xlsx", grid, totals(data, 2, 3), by(data, 0, 3))

data = [["Vini", "Rossi", "Nebbiolo", 48, 1152], ["Vini", "Rossi", "Barbera", 90, 1035.5]]
data += [["Vini", "Bianchi", "Soave", 66, 627], ["Vini", "Bianchi", "Fiano", 35, 472.5]]
data += [["Olio", "Latte", "Tre litri", 22, 814], ["Olio", "Latte", "Cinque litri", 13, 767.3]]
data += [["Olio", "Bottiglie", "Novello", 57, 798], ["Olio", "Bottiglie", "Al limone", 19, 180.5]]
grid = [["Reparto", "Linea", "Prodotto", "Pezzi", "Importo"]]
for name, part in split(data).items():
    for line, rows in split(part, 1).items():
        grid += [*rows, [None, f"Totale {line}", None, *totals(rows, 3, 4)]]
    grid += [[f"Totale {name}", None, None, *totals(part, 3, 4)]]
grid += [["Totale complessivo", None, None, *totals(data, 3, 4)]]
workbook("Italian subtotals on two levels", "cantina.xlsx", grid, totals(data, 3, 4), by(data, 1, 4))

data = [["서울", 412, 8240000, 388, 7915000], ["부산", 203, 3857000, 231, 4420000]]
data += [["대구", 118, 2242000, 97, 1891000], ["광주", 76, 1406000, 84, 1638000]]
grid = [["반기별 판매 현황"], [None] * 4 + ["(단위: 원)"], ["지점", "상반기", None, "하반기"]]
grid += [[None, "수량", "금액", "수량", "금액"], *data, ["합 계", *summed(data, 5, 1, 2, 3, 4)]]
merges = ["A1:E1", "A3:A4", "B3:C3", "D3:E3"]
sums = totals(data, 1, 2, 3, 4)
workbook("Korean half years, with a spaced-out total", "panmae.xlsx", grid, sums, by(data, 0, 2), merges=merges)

data = [[1, "Çimento", 120, 21600], [2, "Kum", 45, 13275.5], [3, "Tuğla", 3000, 25500], [4, "Kireç", 38, 4674.25]]
grid = [["MALZEME LİSTESİ"], [], ["Sıra", "Malzeme", "Miktar", "Tutar"], *data]
grid += [["GENEL TOPLAM", None, *summed(data, 4, 2, 3)], [], [], [None, "Hazırlayan", None, "Onaylayan"]]
grid += [[None, "Şantiye şefi", None, "Proje müdürü"]]
options = {"merges": ["A1:D1", "A8:B8"], "formats": {3: '#,##0.00 "₺"'}}
workbook("A Turkish list with a signature block", "malzeme.xlsx", grid, totals(data, 2, 3), by(data, 1, 3), **options)

data = [["Stamps", "Office", 15], ["Milk", "Kitchen", 25], ["Printer paper", "Office", 40], ["Taxi", "Travel", 18.5]]
data += [["Parking", "Travel", 6.5], ["Train fare", "Travel", 25], ["Light bulbs", "Office", 12.2]]
grid = [["Item", "Heading", "Paid"], *data, ["Total", None, *summed(data, 2, 2)]]
workbook("Petty cash with chance sums and a true total", "petty.xlsx", grid, totals(data, 2), by(data, 1, 2))

data = [["Aspen Room", 2, 80], ["Birch Room", 3, 120], ["Cedar Hall", 5, 200], ["Damson Room", 4, 170]]
data += [["Elder Studio", 7, 245], ["Fir Annexe", 1, 35]]
grid = [["Room", "Bookings", "Hire fees"], *data]
workbook("A room that equals the two above in every column", "rooms.xlsx", grid, totals(data, 1, 2), by(data, 0, 2))

data = [["Personal", "Löner", 412000], ["Personal", "Pension", 61800], ["Personal", "Utbildning", 14500]]
data += [["Lokaler", "Hyra", 96000], ["Lokaler", "Städning", 18250], ["Resor", "Tåg", 22340], ["Resor", "Logi", 9875]]
grid = [["Kostnader 2025"], [], ["Konto", "Utfall"]]
for name, part in split(data).items():
    grid += [[name], *([f"  {b}", c] for _, b, c in part), [f"Summa {name.lower()}", total(part, 2)], []]
grid += [["Summa kostnader", total(data, 2)]]
workbook("Swedish accounts, indented under headings", "kostnader.xlsx", grid, totals(data, 2), formats={1: '0 "kr"'})

data = [["Paint", "Primer", 14, 238.7], ["Paint", "Gloss", 9, 211.05], ["Paint", "Emulsion", 31, 573.5]]
data += [["Timber", "Batten", 120, 294], ["Timber", "Plywood", 16, 511.2]]
data += [["Fixings", "Screws", 44, 186.56], ["Fixings", "Hinges", 27, 91.8]]
grid = [["Department", "Product", "Sold", "Sales"]]
for name, part in split(data).items():
    grid += [[name, None, *summed([[None, *row[1:]] for row in part], len(grid) + 2, 2, 3, call="SUBTOTAL(9,")]]
    grid += [[None, *row[1:]] for row in part]
grid += [["Grand Total", None, *totals(data, 2, 3)]]
workbook("Subtotals above their rows", "outline.xlsx", grid, totals(data, 2, 3), bold=[1, 2, 6, 9, 12])

data = [["Cabin A", 18, 2160], ["Cabin B", 22, 2970], ["Yurt", 9, 765], ["Pitches", 143, 3146]]
more = [["Firewood", 412.5], ["Canoe hire", 1280], ["Laundry", 96.4]]
head, other = ["Unit", "Nights", "Income"], ["Extra", "Takings"]
grid = [["Campsite, July"], head, *data, ["Total", *summed(data, 3, 1, 2, call="SUBTOTAL(109,")], other, *more]
grid += [["Total", *summed(more, 9, 1, call="SUBTOTAL(109,")]]
tables = [named("A2:C7", "Stays", head, head[1:]), named("A8:B12", "Extras", other, other[1:])]
workbook("Named tables stacked with no gap", "camp.xlsx", grid, [*totals(data, 1, 2), total(more, 1)], tables=tables)

head = ["Job", "Crew", "Metres", "Charge"]
data = [[f"J-{210 + i}", ["Red", "Blue"][i % 2], 35 + i * 23 % 61, 410.5 + i * 197 % 533] for i in range(8)]
grid = [[None, "Fencing jobs"], [None, "Charged so far", None, None, Formula("=SUM(E5:E12)", total(data, 3))], []]
grid += beside([[None, *row] for row in [head, *data]], [[], ["gate still to hang"], [], [], ["paid in cash"]], 5)
options = {"tables": [named("B4:E12", "Jobs", head)]}
workbook("A named table with notes against it", "fencing.xlsx", grid, totals(data, 2, 3), by(data, 1, 3), **options)

data = [["Nocturne", timedelta(minutes=4, seconds=12), 18230, 72.92], ["Low Tide", timedelta(minutes=3), 9410, 37.64]]
data += [["Paper Kites", timedelta(minutes=7, seconds=12), 2275, 9.1], ["Coda", timedelta(seconds=95), 640, 2.56]]
grid = [["Track", "Length", "Plays", "Royalty"], *data]
grid += [[None, sum((row[1] for row in data), timedelta()), *summed(data, 2, 2, 3)]]
options = {"formats": {1: "mm:ss", 3: "[$€-2] 0.00"}}
workbook("Track lengths over a bare total", "album.xlsx", grid, totals(data, 2, 3), by(data, 0, 2), **options)

data = [[45719 + i + i // 5 * 2, 0.3125 + i % 3 / 48, 0.6875, 9 - i % 3 / 2, 24 + i * 17 % 45] for i in range(10)]
grid = [["Päivä", "Alkaa", "Päättyy", "Tunnit", "Kilometrit"]]
for week, part in [(10, data[:5]), (11, data[5:])]:
    grid += [*part, [f"Viikko {week} yhteensä", None, None, *totals(part, 3, 4)]]
grid += [["Kaikki yhteensä", None, None, *totals(data, 3, 4)]]
formats = {0: "d.m.yyyy", 1: "h:mm", 2: "h:mm"}
workbook("Finnish weeks totalled in the date column", "tunnit.xlsx", grid, totals(data, 3, 4), formats=formats)

data = [["Search", 1840.5, 92], ["Radio", 600, 0], ["Leaflets", 275.8, 14], ["Social", 1322.1, 71], ["Fair", 450, 0]]
grid = [["Channel", "Spend", "Leads", "Cost per lead"]]
for i, (a, b, c) in enumerate([*data, ["Overall", *totals(data, 1, 2)]], 2):
    grid += [[a, b, c, Formula(f"=B{i}/C{i}", b / c if c else "#DIV/0!")]]
workbook("A ratio with errors, and an overall row", "leads.xlsx", grid, totals(data, 1, 2), by(data, 0, 1))

data = [["Vis", 400, 0.12], ["Écrous", 250, 0.08], ["Rivets", 90, None], ["Chevilles", 320, 0.15], ["Clous", 75, 0.04]]
data = [[a, b, c, c and round(b * c, 2)] for a, b, c in data]
grid = [["Désignation", "Qté", "Prix unitaire", "Montant HT"]]
grid += [
    [a, b, c, Formula(f'=IF(C{i}="","à venir",B{i}*C{i})', d or "à venir")] for i, (a, b, c, d) in enumerate(data, 2)
]
grid += [[], [None, None, "Total HT", *summed(data, 2, 3)], [None, None, "TVA 20 %", total(data, 3) * 0.2]]
grid += [[None, None, "Total TTC", total(data, 3) * 1.2]]
workbook("A French quote with one price to come", "devis.xlsx", grid, totals(data, 1, 3))

data = [["الرياض", 64, 18250.5], ["جدة", 51, 14790], ["الدمام", 33, 9104.75], ["أبها", 12, 3388]]
grid = [["تقرير المبيعات الشهري"], [], ["الفرع", "عدد الطلبات", "المبلغ"], *data, ["الإجمالي", *totals(data, 1, 2)]]
grid += [[], ["ملاحظة: المبالغ لا تشمل الضريبة"]]
options = {"merges": ["A1:C1", "A10:C10"], "formats": {2: '#,##0.00 "ر.س"'}}
workbook("Arabic branches with a merged note", "mabiat.xlsx", grid, totals(data, 1, 2), by(data, 0, 2), **options)

data = [["生产部", "原料", 86400], ["生产部", "电费", 12375.5], ["生产部", "维修", 4820]]
data += [["销售部", "差旅", 9136.8], ["销售部", "广告", 23000], ["行政部", "办公", 2741.2], ["行政部", "物业", 6600]]
grid = [["费用明细表"], ["编制单位:青禾食品", None, "2025年3月"], ["部门", "项目", "金额"], *first_only(data)]
grid += [["合  计", None, total(data, 2)], ["制表:财务部", None, "审核:总经办"]]
merges = ["A1:C1", *runs(data, 4), "A11:B11"]
workbook("A Chinese form, signed under its total", "feiyong.xlsx", grid, totals(data, 2), by(data, 0, 2), merges=merges)

data = [["Lakeside", 31, 28, 35], ["Hilltop", 17, 22, 19], ["Market St", 54, 49, 61], ["Station", 40, 37, 46]]
grid = [["Boiler services"], ["Depot", *(date(2025, m, 1) for m in (1, 2, 3)), "Quarter"]]
grid += [[*row, Formula(f"=SUM(B{i}:D{i})", sum(row[1:]))] for i, row in enumerate(data, 3)]
grid += [["All depots", *summed(data, 3, 1, 2, 3), sum(totals(data, 1, 2, 3))]]
workbook("Dates as headers, totalled both ways", "services.xlsx", grid, totals(data, 1, 2, 3), by(data, 0, 2))

data = [["Wheat", 310, 325, 298], ["Barley", 184, 171, 206], ["Oats", 42, 57, 63], ["Beans", 77, 69, 88]]
grid = [["Hectares sown"], [], [None, 2022, 2023, 2024], *data, [], ["1) Winter and spring sowings together"]]
workbook("Years as headers over an empty corner", "crops.xlsx", grid, totals(data, 1, 2, 3), by(data, 0, 3))

data = [["Sand", 12, 456], ["Gravel", 8, 392.8], ["Cement", 30, 217.5]]
more = [["Digger", 3, 585], ["Mixer", 5, 110], ["Dumper", 2, 196.4], ["Roller", 1, 88]]
third, fourth = [["Mason", 64], ["Labourer", 112], ["Driver", 19]], [["Permit", 175], ["Survey", 640], ["Skip", 265]]
grid = beside([["Material", "Tonnes", "Cost"], *data], [["Plant", "Days", "Hire"], *more], 4)
grid += [[], [], *beside([["Trade", "Hours"], *third], [["Fee", "Amount"], *fourth], 4)]
sums = [*totals(data, 1, 2), *totals(more, 1, 2), total(third, 1), total(fourth, 1)]
workbook("Four tables in two rows", "site.xlsx", grid, sums)

data = [[date(2025, 2, 1 + i * 2), ["Food", "Fuel", "Home"][i * i % 7 % 3], 12.4 + i * 31 % 77] for i in range(12)]
side = [[], [], ["Summary"], *([a, Formula(f'=SUMIF(B:B,"{a}",C:C)', b)] for a, b in by(data, 1, 2))]
grid = beside([["Date", "Category", "Spent"], *data], side, 5)
workbook("A log with a summary in the margin", "spending.xlsx", grid, totals(data, 2), by(data, 1, 2))

data = [[f"FV-{2501 + i}", ["Brno", "Plzeň", "Zlín"][i % 3], 1840.5 + i * 2713 % 9100] for i in range(12)]
head = ["Doklad", "Středisko", "Částka"]
grid = [["Kniha vydaných faktur"], [], head, *data[:6], ["Celkem za stranu", None, total(data[:6], 2)], [], head]
grid += [*data[6:], ["Celkem za stranu", None, total(data[6:], 2)], ["Celkem", None, total(data, 2)]]
workbook("Czech page totals", "faktury.xlsx", grid, totals(data, 2), by(data, 1, 2), formats={2: '#,##0.00 "Kč"'})

data = [[f"B-{41 + i}", ["Papier", "Toner", "Porto"][i % 3], 18.9 + i * 47 % 130] for i in range(10)]
head, carried = ["Beleg", "Text", "Betrag"], [None, "Übertrag", total(data[:5], 2)]
grid = [head, *data[:5], carried, [], head, carried, *data[5:], [None, "Summe", total(data, 2)]]
workbook("A German cash book carried forward", "kassenbuch.xlsx", grid, totals(data, 2), by(data, 1, 2))

data = [["Kestrel Cafe", f"10{i}", 85.5 + i * 61] for i in (11, 14, 19)]
data += [["Moss & Fern", f"10{i}", 40.25 + i * 13] for i in (12, 17)]
data += [["Tidewater Inn", f"10{i}", 212 + i * 7] for i in (13, 15, 18)]
grid = [["Larkspur Linen Co."], ["Sales by Customer Detail"], ["April 2025"], [], [None, "Type", "Num", "Amount"]]
for name, part in split(data).items():
    grid += [[name], *([None, "Invoice", b, c] for _, b, c in part), [f"Total for {name}", None, None, total(part, 2)]]
grid += [["TOTAL", None, None, total(data, 2)], [], [], ["Friday, May 02, 2025 09:14 AM - Accrual Basis"]]
merges = ["A1:D1", "A2:D2", "A3:D3", "A23:D23"]
workbook("A bookkeeping report by customer", "customers.xlsx", grid, totals(data, 2), merges=merges)

data = [["Kopi", 140, 3500000], ["Teh", 215, 2580000], ["Gula", 90, 1530000], ["Beras", 310, 4495000]]
grid = [["LAPORAN PENJUALAN"], ["Bulan: Juni 2025"], [], ["No", "Barang", "Jumlah", "Nilai"]]
grid += [*([i, a, b, "Rp " + comma(c)[:-3]] for i, (a, b, c) in enumerate(data, 1))]
grid += [[None, "Jumlah", total(data, 1), "Rp " + comma(total(data, 2))[:-3]]]
workbook("Rupiah typed as text", "laporan.xlsx", grid, totals(data, 1, 2), by(data, 0, 2), merges=["A1:D1", "A2:D2"])

data = [["Київ", 1240, 1185, 312], ["Львів", 655, 702, 148], ["Одеса", 580, 549, 171], ["Суми", 194, 210, 43]]
grid = [["Місто", "Видано книг", None, "Нових читачів"], [None, "дорослим", "дітям"], [1, 2, 3, 4], *data]
grid += [["Разом", *totals(data, 1, 2, 3)]]
options = {"merges": ["A1:A2", "B1:C1", "D1:D2"], "bold": [1, 2, 8]}
workbook(
    "A Ukrainian form that numbers its columns", "zvit.xlsx", grid, totals(data, 1, 2, 3), by(data, 0, 1), **options
)

data = [["SO-81", "Mugs", 24, 14.5], ["SO-81", "Plates", 12, None], ["SO-81", "Bowls", 18, None]]
data += [["SO-82", "Jugs", 4, 8.95], ["SO-83", "Mugs", 60, 22], ["SO-83", "Teapots", 7, None]]
grid = [["Order", "Product", "Pieces", "Delivery for the order"], *first_only(data)]
merges = [*runs(data, 2), "D2:D4", "D6:D7"]
workbook("One charge merged down an order", "delivery.xlsx", grid, totals(data, 2, 3), by(data, 0, 2), merges=merges)

data = [["Ελιές", 340, 1802], ["Φέτα", 125, 1437.5], ["Μέλι", 58, 696.4], ["Ρίγανη", 21, 252], ["Λάδι", 410, 3895]]
grid = [[], [None, "Είδος", None, "Κιλά", None, "Αξία"]]
for a, b, c in [*data, ["Σύνολο", *totals(data, 1, 2)]]:
    grid += [[], [None, a, None, b, None, c]]
workbook("Greek, spaced by blank rows and columns", "eidi.xlsx", grid, totals(data, 1, 2), by(data, 0, 2))

data = [[f"AST-{i + 1:03}", ["Laptop", "Monitor", "Phone"][i % 3], 1 + i * 3 % 5, 149.99 + i * 83] for i in range(7)]
head = ["Asset", "Kind", "Count", "Book value"]
grid = [["Fixed asset listing"], ["Company", None, "0100"], ["Run on", None, date(2025, 1, 31)], []]
grid += [
    [cell for value in row for cell in (value, None)] for row in [head, *data, ["Totals:", None, *totals(data, 2, 3)]]
]
grid += [[], ["7 records listed", *[None] * 5, "Page 1 of 1"]]
merges = ["A1:H1", *(f"{a}{r}:{b}{r}" for r in range(5, 14) for a, b in ["AB", "CD", "EF", "GH"])]
workbook(
    "A report with every cell merged across", "assets.xlsx", grid, totals(data, 2, 3), by(data, 1, 3), merges=merges
)

# Text files

data = [["03/03/2025", "CB ÉPICERIE DU PORT", 42.18, None], ["05/03/2025", "VIR SALAIRE", None, 2310.64]]
data += [["07/03/2025", "PRLV LOYER", 1045, None], ["12/03/2025", "CB ÉPICERIE DU PORT", 27.9, None]]
data += [["18/03/2025", "VIR MUTUELLE", None, 63.5], ["24/03/2025", "RETRAIT DAB", 80, None]]
grid = ["Compte courant n° 0004417;;;", "Solde au 31/03/2025;3 418,27;;", ";;;", "Date;Libellé;Débit;Crédit"]
body = [*data, ["", "Total des mouvements", *totals(data, 2, 3)]]
grid += [[a, b, *(comma(n, "\u202f") if n else "" for n in rest)] for a, b, *rest in body]
case("French debits and credits", "releve.csv", text(grid, ";", "utf-8-sig"), totals(data, 2, 3), by(data, 1, 2)[:1])

data = [["02/06/2025", "Mensalidade", 1850], ["04/06/2025", "Aluguel", -2400.5], ["09/06/2025", "Mensalidade", 3725.9]]
data += [["13/06/2025", "Tarifa", -39.9], ["20/06/2025", "Energia", -412.37]]
body = [*data, ["TOTAL", "", total(data, 2)]]
grid = [["Data", "Histórico", "Valor"], *([a, b, f"{'-' * (c < 0)}R$ {comma(abs(c))}"] for a, b, c in body)]
case("Reais, quoted between commas", "extrato.csv", text(grid), totals(data, 2), by(data, 1, 2))

data = [["4010", "Pumpen", 12, 14820.4], ["4010", "Ventile", 85, 3391.5], ["4020", "Filter", 240, 1968]]
data += [["4020", "Schläuche", 66, 851.4], ["4020", "Dichtungen", 510, 433.5]]
body = [["", *row] for row in data[:2]] + [["*", "4010", "", *totals(data[:2], 2, 3)]]
body += [["", *row] for row in data[2:]] + [["*", "4020", "", *totals(data[2:], 2, 3)]]
body += [["**", "", "", *totals(data, 2, 3)]]
grid = ["14.04.2025\t\tDynamische Listenausgabe\t\t1", "", ["", "Werk", "Material", "Menge", "Wert"], ""]
grid += [[*row[:4], f"{comma(row[4]):>14}"] for row in body]
case("An ERP list with starred totals", "bestand.tsv", text(grid, "\t", "utf-16"), totals(data, 2, 3), by(data, 1, 3))

data = [["Liszt", 120, 35880], ["Cukor", 85, 33915], ["Tojás", 640, 51200], ["Vaj", 42, 46158], ["Mák", 3, 8970]]
grid = ["Beszerzés, 2025. május;;", ";;", ["Termék", "Mennyiség", "Érték"]]
grid += [[a, b, comma(c, "\xa0")[:-3] + " Ft"] for a, b, c in [*data, ["Összesen:", *totals(data, 1, 2)]]]
case("Hungarian forints", "beszerzes.csv", text(grid, ";", "utf-8-sig"), totals(data, 1, 2), by(data, 0, 2))

data = [["Rửa xe", 86, 4300000], ["Thay dầu", 41, 7380000], ["Vá lốp", 19, 570000], ["Bảo dưỡng", 27, 12150000]]
grid = [",,,", ",BÁO CÁO DOANH THU,,", ",,,", ["", "Dịch vụ", "Số lượt", "Thành tiền"]]
grid += [["", a, b, comma(c)[:-3] + " ₫"] for a, b, c in [*data, ["Tổng cộng", *totals(data, 1, 2)]]]
case("Dong from an online sheet", "doanhthu.csv", text([*grid, ",,,", ",,,"]), totals(data, 1, 2), by(data, 0, 2))

data = [["Orchid", "Design", "12:45:00", 12.75, 956.25], ["Orchid", "Review\nand sign-off", "01:30:00", 1.5, 112.5]]
data += [["Pylon", 'Build, "phase 2"', "31:15:00", 31.25, 2812.5], ["Pylon", "Support", "06:00:00", 6, 420]]
grid = [["Project", "Task", "Time\n(h:m:s)", "Time\n(decimal)", "Amount\n(USD)"], *data]
grid += [["", "", "51:30:00", *totals(data, 3, 4)]]
case("A time tracker with line breaks", "tracked.csv", text(grid, newline="\n"), totals(data, 3, 4), by(data, 0, 4))

data = [["Rugbrød", 64, 2240], ["Boller", 210, 1785.5], ["Kringle", 18, 1161], ["Tærte", 25, 1237.75]]
more = [["Mel", 3105.2], ["Smør", 1862], ["Gær", 144.95]]
grid = ["Salg;;", ["Vare", "Antal", "Beløb"], *([a, b, "kr. " + comma(c)] for a, b, c in data)]
grid += [["I alt", total(data, 1), "kr. " + comma(total(data, 2))], ";;", ";;", "Indkøb;;", ["Råvare", "Udgift", ""]]
grid += [[a, "kr. " + comma(b), ""] for a, b in [*more, ["I alt", total(more, 1)]]]
case("Two Danish tables in kroner", "bageri.csv", text(grid, ";"), [*totals(data, 1, 2), total(more, 1)])

data = [["2025-01-06", "Subscription", 30], ["2025-01-13", "Locker", 20], ["2025-01-20", "Coaching", 50]]
data += [["2025-02-03", "Subscription", 30], ["2025-02-10", "Guest pass", 12], ["2025-02-17", "Racket", 142]]
grid = [["Date", "Description", "Amount"], *([a, b, f"£{c:.2f}"] for a, b, c in data)]
case("A last payment that equals all before it", "club.csv", text(grid), totals(data, 2), by(data, 1, 2))

data = [["Norte", 1204, 18430.25], ["Centro", "#¡VALOR!", 27115.8], ["Bajío", 866, "#N/D"], ["Sureste", 431, 6902.4]]
data += [["Pacífico", 978, 14388.15], ["Golfo", 352, 5077]]
grid = [["Zona", "Piezas", "Venta"], *([a, b, c if isinstance(c, str) else f"${c:,.2f}"] for a, b, c in data)]
grid += [["Total", "#¡VALOR!", "#N/D"]]
case("Error cells in Spanish", "zonas.csv", text(grid, encoding="utf-8-sig"), totals(data, 1, 2), by(data, 0, 2)[:2])

data = [["חיפה", 38, 12450.5], ["אילת", 12, 3980], ["עכו", 21, 6715.25], ["חיפה", 9, 2840], ["צפת", 15, 4102.9]]
grid = ["דוח מכירות\t\t", ["סניף", "הזמנות", "סכום"]]
grid += [[a, b, f"₪ {c:,.2f}"] for a, b, c in [*data, ['סה"כ', *totals(data, 1, 2)]]]
case("Hebrew saved as Unicode text", "mechirot.tsv", text(grid, "\t", "utf-16"), totals(data, 1, 2), by(data, 0, 2))

data = [[f"{i + 3:02} Aug 2025", ["Till 1", "Till 2"][i % 2], 41 + i * 19 % 37, 915.4 + i * 263] for i in range(9)]
grid = []
for page in range(3):
    grid += [f"Daily takings,,,Page {page + 1}", ["Date", "Till", "Sales", "Takings"], ["-" * 11, *["-" * 7] * 3]]
    grid += [*([a, b, c, f"R {d:,.2f}"] for a, b, c, d in data[page * 3 : page * 3 + 3]), ""]
grid += [["", "", "=" * 7, "=" * 7], ["Grand total", "", total(data, 2), f"R {total(data, 3):,.2f}"]]
case("Ruled pages in rand", "takings.csv", text([*grid, "*** End of report ***"]), totals(data, 2, 3), by(data, 1, 3))

data = [["Cluj", 412, 8240.5, 37, 925], ["Iași", 288, 5616.75, 21, 546.3], ["Arad", 153, 2983.5, 9, 211.5]]
data += [["Sibiu", 197, 4038.2, 14, 371]]
grid = ["Situația lunară;;;;", "Județ;Vânzări;;Retururi;", ";buc.;lei;buc.;lei"]
grid += [[a, b, comma(c), d, comma(e)] for a, b, c, d, e in [*data, ["T O T A L", *totals(data, 1, 2, 3, 4)]]]
grid += ["Întocmit: serviciul contabilitate;;;;"]
case("Romanian units under paired headers", "situatie.csv", text(grid, ";"), totals(data, 1, 2, 3, 4), by(data, 0, 2))
