"""Each case has `prepare`, `ours`, `peer`, `agree` and the `GOAL` for its ratio.

A case with several peers names their functions in `PEERS`, and one with none leaves that empty.
Its `figures`, if it has them, turn the sides' results into further columns.
"""
