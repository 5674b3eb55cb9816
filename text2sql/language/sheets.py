"""Words in sheets, in many languages. They only add to what structure and arithmetic show."""

TOTAL = (
    r"(sub|sous|grand|zwischen|gesamt|ei?nd|del|väli|ara)?[- ]?"
    r"(tota(l|le|ls|les|li|is|al|ux|lt)|sum(me|ma|a|s)?|somm[ae])"
    r"|(ins)?gesamt|ergebnis|gesamtergebnis|yhteensä|razem|ogółem|celkem|spolu|összesen|toplam|i alt|ialt|ukupno|skupaj"
    r"|kokku|kopā|iš viso|jumlah|tổng( cộng)?|итого|всего|разом|усього|общо|σύνολο|المجموع|الإجمالي|סה.כ|कुल|รวม"
)
UNSPACED_TOTAL = "[合总總小共]计|[合總小総]計|总和|汇总|합계|소계|총계"
AVERAGE = r"average|avg|mean|durchschnitt|mittelwert|moyenne|promedio|m[eé]dia|gemiddelde?|среднее|średnia|平均值?|평균"
ERROR = r"#(\S+[!?]|\S/\S|NV|#+)"
"""What a spreadsheet shows where a formula failed, or a number did not fit."""
DATE = r"\b(date|day|datum|fecha|dato|data|дата)\b|日期|日付|날짜"
"""In the name of a column."""
CURRENCIES = (
    "EUR USD GBP CHF JPY CNY RMB INR CAD AUD NZD SEK NOK DKK PLN CZK HUF RON BGN TRY RUB UAH BRL MXN ZAR KRW SGD HKD "
    "TWD THB IDR MYR PHP VND AED SAR ILS EGP NGN KES ARS CLP COP ISK "
    "kr Kr zł Kč Ft lei Rs Rp RM Fr TL руб грн 元 円 원"
).split()
