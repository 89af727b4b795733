"""The rules on the stack's event bus."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Rule:
    name: str
    pattern: dict[str, list[str]]
    """The accepted values of top-level fields. The local event bus supports no other kind of pattern."""
    function: str


OUTREACH_RULE = Rule("outreach", {"detail-type": ["Turnline Outreach", "Turnline Appointment"]}, "outreach")

RULES = (OUTREACH_RULE,)
