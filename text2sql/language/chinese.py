"""Chinese words. The English lists of the same names say what each is for."""

DIGITS = {"〇": 0, "两": 2} | {digit: value for value, digit in enumerate("零一二三四五六七八九")}
# Time.
UNITS = {"天": "day", "日": "day", "周": "week", "星期": "week", "礼拜": "week", "月": "month", "季度": "quarter"}
UNITS |= {
    "季": "quarter",
    "年": "year",
    "年度": "year",
    "财年": "fiscal year",
    "财季": "fiscal quarter",
    "周末": "weekend",
}
OFFSETS = {"今": 0, "本": 0, "这": 0, "当": 0, "上": -1, "去": -1, "昨": -1, "下": 1, "明": 1}
OFFSETS |= {"前": -2, "上上": -2, "大前": -3, "后": 2, "下下": 2}
OPENER = "[从自]"
TO = " ?[到至~] ?"
UP_TO = "截[至止]到?"
THEN_TO_DATE = "以来|至今|迄今"
THEN_SINCE = "起|开始"
THEN_AFTER = "[之以]后"
THEN_BEFORE = "[之以]前"
SAME_PERIOD = "[去上]年同期|同比"
PREVIOUS_PERIOD = "环比"
VAGUE_AFTER = "[初底末]|[上中下]旬"
UNREAD = "春节|国庆|双十一|双11|[年月][初底末]"
RELATIVE = (
    "[今昨前明后去本这上下][天日年月周个季财星]|最近"
    r"|近[\d一二两三四五六七八九十半]|过去|至今|以来|目前|现在|当[前月年天]"
)

# Questions about metrics.
PHRASES = {
    "filler": "的, 是, 多少, 是多少, 请, 查询, 统计, 显示, 在, 了, 我们",
    "total": "总",
    "count": "有多少",
    "and": "和, 与",
    "by": "各, 每, 每个, 按",
    "which": "哪个",
    "high": "最高, 最多, 前",
    "low": "最低, 最少",
}
EVERY = {"每天": "day", "每日": "day", "每周": "week", "每月": "month", "按月": "month", "按天": "day", "每年": "year"}

# Other questions.
WHY = "为什么|为何|什么原因|的原因是什么"
FELL = "下降|下滑|减少|降低|下跌"
ROSE = "上升|增长|增加|上涨"
CHANGED = "变化|变动"
COMPARED = "相比|比"
OVERVIEW = "(?:这里|数据库里?)?有(?:哪些|什么)(?:数据|表)"
MEANING = (r"(?P<term>.+)是什么意思", r"(?P<term>.+?)是?(?:怎么|如何)(?:定义|计算)的?", r"(?P<term>.+)的定义是什么")
