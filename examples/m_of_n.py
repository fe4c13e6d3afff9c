"""m-of-n rules, as a list of hypotheses with a vectorized `covers`.

Run this file, or: vsframe learn examples/data/playtennis.csv --language examples/m_of_n.py:MOfN
"""

from itertools import combinations, product
from pathlib import Path

import numpy as np

import vsframe
from vsframe import notation

# A hypothesis is (m, tests), and a test is (attribute index, value).


class MOfN(vsframe.EnumeratedLanguage):
    """The concept holds when at least m of n tests do, each on a different attribute."""

    def __init__(self, schema, max_tests=3):
        super().__init__(schema)
        self.max_tests = max_tests
        self.tests_by_attribute = [
            [(i, value) for value in vsframe.listed_values(attribute)]
            for i, attribute in enumerate(schema)
            if len(attribute.values) != 1
        ]

    def hypotheses(self):
        yield from [(0, ()), (1, ())]  # always, and never
        for n in range(1, self.max_tests + 1):
            for groups in combinations(self.tests_by_attribute, n):
                yield from product(range(1, n + 1), product(*groups))

    def covers(self, h, x):
        m, tests = h
        return sum(x[i] == value for i, value in tests) >= m

    def covers_many(self, h, columns):
        """`columns` has a NumPy array of values for each attribute."""
        m, tests = h
        return sum((columns[i] == value for i, value in tests), np.zeros(len(columns[0]), int)) >= m

    def fits_incomplete(self, h, x, label):
        """A missing value can pass its test or fail it, so no completions have to be listed."""
        m, tests = h
        return (sum(label if x[i] is None else x[i] == value for i, value in tests) >= m) == label

    def complexity(self, h):
        return len(h[1])

    def describe(self, h):
        m, tests = h
        texts = (f"{self.schema[i].name} = {notation.quote(value)}" for i, value in tests)
        return f"{m} of {{{', '.join(texts)}}}"


if __name__ == "__main__":
    data = vsframe.read_table(Path(__file__).parent / "data/playtennis.csv")
    print(vsframe.find_best(data, MOfN))
