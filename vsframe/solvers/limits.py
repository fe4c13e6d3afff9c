"""The limits on answers that are computed by listing."""

MAX_LISTED = 1_000_000
"""The most instances or hypotheses that are listed to compute an answer."""

MAX_COMPLETIONS = 1024
"""The most completions over which an incomplete instance is classified, voted on or explained."""
