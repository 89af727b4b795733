"""The `missed_calls` section of agent.yaml."""

from datetime import timedelta

from pydantic import Field

from turnline.definition.values import Definition, Duration, Id, OneOrMany

NO_RING = "none"
"""The value of `ring` for a business whose own phone forwards its unanswered calls."""


class MissedCalls(Definition):
    template: Id
    """The id of the template that is sent to the caller."""
    ring: str
    """The phone number to ring, or "none" if that phone forwards its unanswered calls."""
    ring_at: dict[str, str] = Field(default_factory=dict)
    """By location: the replacement of `ring` for calls to its `number`."""
    ring_for: Duration = Field(default=timedelta(seconds=15), ge=timedelta(seconds=5), le=timedelta(minutes=2))
    """How long the phone rings before the call counts as missed."""
    text_again_after: Duration = Field(default=timedelta(hours=4), ge=timedelta(minutes=5))
    """The minimum interval between two texts to one caller, and between two alerts about one caller."""
    countries: OneOrMany[str] = ()
    """The countries whose numbers are texted. Defaults to that of the number that was called."""

    def get_ring_number(self, location: str | None) -> str | None:
        number = self.ring_at.get(location or "", self.ring)
        return None if number == NO_RING else number
