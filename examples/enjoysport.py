"""Mitchell's EnjoySport, row by row, and then a prediction."""

from pathlib import Path

import vsframe

data = vsframe.read_table(Path(__file__).parent / "data" / "enjoysport.csv")

trace = vsframe.trace(data)
for step in trace:
    print(f"After row {step.example.row}, {step.size} hypotheses:")
    for name, boundary in ("S", step.S), ("G", step.G):
        print(f"  {name}:", *map(trace.language.describe, boundary))

space = vsframe.learn(data)
day = ("Sunny", "Cold", "Normal", "Strong", "Warm", "Same")
print(f"{day} is {space.classify(day).name.lower()}, with {space.vote(day)} of the vote.")
