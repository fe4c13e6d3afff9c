"""Identify a hidden rectangle by always asking the question that halves the version space."""

import vsframe
from vsframe import Integer, Schema


def is_inside(instance):
    x, y = instance
    return 3 <= x <= 11 and 6 <= y <= 8


space = vsframe.learn(Schema([Integer("x", 0, 15), Integer("y", 0, 15)]), "interval")
space = space.update((7, 7), True)
while query := space.best_query():
    answer = is_inside(query.instance)
    print(f"{space.size:5} left. Is {query.instance} inside? {answer}")
    space = space.update(query.instance, answer)
print("It is", *map(space.language.describe, space.S))
