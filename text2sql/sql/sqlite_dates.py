"""Date arithmetic as SQLite text. There a day is YYYY-MM-DD, and a time is YYYY-MM-DD HH:MM:SS."""

MONTHS = {"month": 1, "quarter": 3, "year": 12}
DAYS = {"day": 1, "week": 7}
TRUNCATED = {
    "second": "datetime({0})",
    "minute": "strftime('%Y-%m-%d %H:%M:00', {0})",
    "hour": "strftime('%Y-%m-%d %H:00:00', {0})",
    "day": "date({0})",
    "week": "date({0}, '-6 days', 'weekday 1')",
    "month": "date({0}, 'start of month')",
    "quarter": "date({0}, 'start of month', '-' || ((strftime('%m', {0}) - 1) % 3) || ' months')",
    "year": "date({0}, 'start of year')",
}
PARTS = {
    "year": "CAST(strftime('%Y', {0}) AS INTEGER)",
    "quarter": "((strftime('%m', {0}) + 2) / 3)",
    "month": "CAST(strftime('%m', {0}) AS INTEGER)",
    "day": "CAST(strftime('%d', {0}) AS INTEGER)",
    "dow": "((strftime('%w', {0}) + 6) % 7 + 1)",
    "doy": "CAST(strftime('%j', {0}) AS INTEGER)",
}


def moved(time: str, count: str, unit: str) -> str:
    if unit in MONTHS:  # A month before 31 March is 29 February, where SQLite alone would say 2 March.
        months = f"({count}) * {MONTHS[unit]}"
        last_day = f"date({time}, 'start of month', ({months} + 1) || ' months', '-1 day')"
        return f"min(date({time}, ({months}) || ' months'), {last_day})"
    if unit in DAYS:
        return f"date({time}, (({count}) * {DAYS[unit]}) || ' days')"
    return f"datetime({time}, ({count}) || ' {unit}s')"
