"""A language of words, which have no list of values and no attributes.

Run this file, or: vsframe learn examples/data/words.csv --language examples/prefixes.py:Prefixes
"""

import string
from pathlib import Path

from hypothesis import strategies

import vsframe
from vsframe import EMPTY, BadInput, Opaque, Schema


class Prefixes:
    """The concept is the words that start in a certain way."""

    example_schema = Schema([Opaque("word", strategy=strategies.text("abc", max_size=4))])

    def __init__(self, schema, alphabet=string.ascii_lowercase):
        if len(schema) != 1:
            raise BadInput("Prefixes takes one column of words. Leave the others out.")
        column = schema[0]
        self.schema = schema if isinstance(column, Opaque) else Schema([Opaque(column.name)])
        self.alphabet = sorted(set(str(alphabet)))

    def get_word(self, x):
        if not isinstance(x[0], str) or set(x[0]).difference(self.alphabet):
            letters = "".join(self.alphabet)
            raise BadInput(f"{x[0]!r} is not a word of {letters}. Set the option alphabet.")
        return x[0]

    def most_general(self):
        return [""]

    def most_specific(self):
        return [EMPTY]

    def covers(self, h, x):
        word = self.get_word(x)
        return h is not EMPTY and word.startswith(h)

    def more_general_or_equal(self, a, b):
        return b is EMPTY or (a is not EMPTY and b.startswith(a))

    def min_generalizations(self, h, x):
        prefix = self.get_word(x)
        while h is not EMPTY and not h.startswith(prefix):
            prefix = prefix[:-1]
        return [prefix]

    def min_specializations(self, h, x):
        """Follow the word for a while, and then take another letter, or go past its end."""
        word = self.get_word(x)
        longer = (word[:n] + c for n in range(len(h), len(word) + 1) for c in self.alphabet)
        return [prefix for prefix in longer if not word.startswith(prefix)]

    def describe(self, h):
        return "∅" if h is EMPTY else f"{h}*"

    def parse(self, text):
        return EMPTY if text == "∅" else self.get_word([text.removesuffix("*")])


if __name__ == "__main__":
    space = vsframe.learn(vsframe.read_table(Path(__file__).parent / "data/words.csv"), Prefixes)
    print("S:", *map(space.language.describe, space.S))
    print("G:", *map(space.language.describe, space.G))
    for word in ("interval", "intact", "outer"):
        print(word, space.classify([word]).name.lower())
