"""The solver for languages that are a product of chains.

Hypotheses are points of a grid, and each negative example forbids every point at or above its own.
G is the set of maximal allowed points, and the size is the total weight of the allowed points.
`solver` converts between hypotheses and points; the searches see only points.
"""
