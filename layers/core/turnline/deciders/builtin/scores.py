"""The router's scores at which the built-in decider acts. A message's scores add up to 1."""

NEGLIGIBLE_SCORE = 0.03
POSSIBLE_SCORE = 0.15
"""Enough to offer a Playbook as a chip."""
START_SCORE = 0.2
"""The least that starts a Flow. With few Playbooks the best always has more, and its lead over the next decides."""
PLAUSIBLE_SCORE = 0.25
"""Enough where the words or the state of the conversation point the same way."""
RIVAL_SCORE = 0.33
"""Enough to make a better candidate doubtful."""
LIKELY_SCORE = 0.5
STRONG_SCORE = 0.6
"""Enough for one clause of a longer message, and for leaving a Flow."""
CERTAIN_SCORE = 0.85
"""Enough to come before an answer from Knowledge, or before a value for the Flow in progress."""
