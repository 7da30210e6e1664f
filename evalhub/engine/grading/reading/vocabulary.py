# ruff: noqa: RUF001
"""The words, in many languages, with which a reply announces, weighs or withdraws an answer. Each is a regex."""

ANSWER_NOUNS = (
    "answers?|ans|antwort|endergebnis|réponse|respuesta|resposta|risposta|antwoord|odpowiedź|odpověď|svar(?:et)?"
    "|vastaus|răspuns(?:ul)?|válasz|cevap|yanıt|jawaban(?:nya)?|jawapan|đáp án|câu trả lời|jibu|ответ|відповідь"
    "|απάντηση|الجواب|الإجابة|الاجابة|پاسخ|جواب|התשובה|תשובה"
)
"""In scripts where a word boundary can be found."""
ANSWER_ADJECTIVES = (
    "finale?|correcte?|correct[ao]|corrett?a|giusta|certa|definitiva|exacte|benar|yang benar|yang tepat|akhir|đúng"
    "|sahihi|la mwisho|الصحيحة?|النهائية?|صحیح|نهایی|הנכונה"
)
"""Those that follow their noun."""
COPULAS = "ist|lautet|est|es|é|è|to|je|är|er|on|este|adalah|là|ni|είναι|هي|هو|היא"
UNSPACED_MARKERS = (
    r"答案(?:应该|應該|应|應|就)?(?:是|为|為|选|選|】|\s?:)|答:|故[选選]|[应應](?:该|該)?[选選]择?|所以选择?"
    r"|因此,?选择?"
    r"|正[确確]的?[选選][项項](?:是|为|為|:)|(?:答え|正解|解答|回答)(?:は、?|\s?:)|(?:정답|(?<![가-힣])답)(?:은|\s?:)"
    r"|คำตอบ(?:ที่ถูกต้อง|สุดท้าย)?\s?(?:คือ|:)|(?:उत्तर|जवाब|উত্তর|సమాధానం|జవాబు|பதில்|விடை)(?: है| হল| হলো)?\s?[:ঃ]"
    r"|(?:सही उत्तर|সঠিক উত্তর)(?: है| হল| হলো)?|উত্তর (?:হলো|হল|হবে)|ตอบ\s?:|(?:సమాధానం|జవాబు)(?= \W{0,3}\d)"
)
OPTION_NOUNS = (
    "option|choice|letter|alternative|answer|opci[oó]n|op[cç][aã]o|letra|lettre|buchstabe|вариант|选项|選項|選択肢"
)
NEXT_QUESTION = (
    r"Question|Q|Problem|Exercise|Example|Human|User|Input|Frage|Pregunta|Pergunta|Domanda|Вопрос|Задача|Swali"
    r"|问题|問題|题目|질문|문제|โจทย์|คำถาม|প্রশ্ন|प्रश्न|ప్రశ్న"
)
OR = r"or|oder|ou|o|oppure|или|або|veya|atau|hoặc|lub|أو"
UNSPACED_OR = r"或者?是?|还是|または|もしくは|あるいは|か(?=\s?[A-Z\d])|또는|혹은|아니면"
AND = r"and|und|et|y|e|и|&"
CONCLUSIONS = (
    r"therefore|thus|hence|so|consequently|finally|overall|ultimately|altogether|in (?:total|conclusion|summary|short)"
    r"|(?:this|that) (?:means|leaves|makes|gives)|conclusion|also(?= ist| sind)|daher|somit|donc|ainsi|por lo tanto"
    r"|entonces|portanto|quindi|итак|значит|следовательно|таким образом"
)
UNSPACED_CONCLUSIONS = r"因此|所以|综上|故|したがって|よって|따라서|그러므로"
DENIALS = r"not|never|neither|nor|cannot|nicht|keine?|pas|não|non|не|no es|no son"
UNSPACED_DENIALS = r"不是|不为|并非|不选|不对|不正确|错误|ではな|ではありません|じゃな|아니|아닙|아닌|틀렸"
COMMA_LANGUAGES = (
    r"der|das|ist|sind|und|antwort|kostet|beträgt|insgesamt|le|les|est|sont|réponse|donc|el|los|es|respuesta|são|é"
    r"|eine[mnr]?|wie|viele?|für|wenn|une|des|combien|dans|cuánt[oa]s?|una|del|que|por|de|la"
    r"|den|dem|zu|auf|sie|nach|jede[mnrs]?|du|elle|chaque|cada|para|tiene|las"
    r"|resposta|è|risposta|het|antwoord|adalah|jawaban|là|cevap|odpowiedź|[а-яё]{3,}"
)
"""Common words of languages that write 1.250,5 for 1,250.5."""

SMALL_NUMBERS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
).split()
TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
FOREIGN_NUMBERS = {
    word: number
    for words in (
        "zwei drei vier fünf sechs sieben acht neun zehn elf zwölf",
        "deux trois quatre cinq six sept huit neuf dix onze douze",
        "dos tres cuatro cinco seis siete ocho nueve diez - doce",
        "dois três quatro cinco seis sete oito nove dez onze doze",
        "два три четыре пять шесть семь восемь девять десять одиннадцать двенадцать",
    )
    for number, word in enumerate(words.split(), 2)
    if word != "-"
}
SCALES = {
    "dozen": 12,
    "hundred": 100,
    r"thousand|tausend|mille|тыс(?:яч[аи]?|\.)": 10**3,
    "lakhs?": 10**5,
    r"millions?|millionen|mio\.?|millón|millones|milhão|milhões|milion[ei]|миллион(?:а|ов)?|млн": 10**6,
    "crores?": 10**7,
    r"billion|bn|milliarden?|milliards?|mrd\.?|миллиард(?:а|ов)?|млрд": 10**9,
    "trillion": 10**12,
}
HAN_DIGITS = dict(zip("零〇一二两兩三四五六七八九", (0, 0, 1, 2, 2, 2, 3, 4, 5, 6, 7, 8, 9), strict=True))
HAN_UNITS = {"十": 10, "百": 100, "千": 1000, "천": 1000, "万": 10**4, "萬": 10**4, "만": 10**4} | dict.fromkeys(
    "亿億억", 10**8
)
UNITS = {
    name: names.split()[0]
    for names in (
        *("mm millimeter millimetre", "cm centimeter centimetre", "m meter metre", "km kilometer kilometre"),
        *("inch inches", "ft foot feet", "yd yard", "mi mile", "mg milligram", "g gram", "kg kilogram kilo"),
        *("lb pound", "oz ounce", "ml milliliter millilitre", "l liter litre", "gallon", "s sec second"),
        *("min minute", "h hr hour", "day", "week", "month", "year yr", "dollar usd", "cent", "euro eur"),
        *("am", "pm", "bc bce", "ad ce"),
    )
    for name in names.split()
}
"""Each spelling of a unit, in the singular, with one name for them all."""

YES = {"yes", "true", "yeah", "yep", "ja", "oui", "sí", "sim", "да", "wahr", "vrai", "verdadero", "是", "是的", "はい"}
NO = {"no", "false", "nope", "nein", "non", "não", "нет", "falsch", "faux", "falso", "否", "不是", "いいえ"}
