"""Three ways to expand an entry that are faster than the paper's, and keep its guarantee.

Each counts all attributes against the entry's extent at once, before it branches.

- concepts.py: the best concept, whatever the length of its rule
- short_rules.py: the best rule of a few conditions
- earned_rules.py: the best rule that passes the test of evidence
"""
