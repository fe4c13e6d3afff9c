"""Pairs of labels, such as yes and no, whose positive one is known."""

from collections.abc import Iterable

_SYMBOLS = "1/0 1/-1 +/- +/− +/– y/n p/n t/f j/n s/n o/n ✓/✗ ✔/✘"
_ENGLISH = "yes/no true/false pos/neg positive/negative"
_YES_AND_NO = (
    "sí/no si/no sì/no oui/non ja/nein ja/nee ja/nej ja/nei sim/não sim/nao tak/nie ano/ne da/ne"
    " da/nu igen/nem kyllä/ei evet/hayır evet/hayir ya/tidak iya/tidak có/không oo/hindi"
    " да/нет так/ні ναι/όχι 是/否 はい/いいえ 예/아니오 예/아니요 네/아니요 ใช่/ไม่ใช่"
    " हाँ/नहीं हां/नहीं نعم/لا כן/לא بله/خیر"
)
_TRUE_AND_FALSE = (
    "wahr/falsch vrai/faux verdadero/falso verdadeiro/falso vero/falso waar/onwaar истина/ложь"
    " positivo/negativo positif/négatif positif/negatif positiv/negativ"
)

BOOLEAN_PAIRS = [
    (pair.partition("/")[0], pair.partition("/")[2])
    for pair in f"{_ENGLISH} {_SYMBOLS} {_YES_AND_NO} {_TRUE_AND_FALSE}".split()
]
BOOLEAN_WORDS = frozenset(word for pair in BOOLEAN_PAIRS for word in pair)


def find_boolean_pair(words: Iterable[str]) -> tuple[str, str] | None:
    """Return the positive and negative word of the first pair that has all of `words`."""
    folded_words = {word.casefold() for word in words}
    return next(
        (pair for pair in BOOLEAN_PAIRS if folded_words and folded_words <= set(pair)), None
    )
