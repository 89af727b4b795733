"""The inputs, other than the text, on which parsing and formatting depend."""

from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo

_MONTH_FIRST_REGIONS = frozenset({"us", "ca", "ph", "pr", "gu", "vi"})
_MONTH_FIRST_LANGUAGES = frozenset({"ja", "ko", "zh", "hu"})


@dataclass(frozen=True, slots=True)
class LanguageContext:
    now: datetime
    """A timezone-aware time in the business's zone."""
    locale: str = "en-US"
    """Determines the order of day and month, and the default phone region."""
    representatives: tuple[str, ...] = ()
    """The names of the representatives whom a person may request."""
    agent_name: str = ""
    person_language: str | None = None
    """The language that the person has used so far, which decides how a word of two languages is read."""

    @property
    def region(self) -> str:
        """The country whose phone numbers need no prefix."""
        return self.locale.rpartition("-")[2]

    @property
    def zone(self) -> tzinfo:
        return self.now.tzinfo or UTC

    @property
    def month_first(self) -> bool:
        """Whether 1/6 is in January."""
        language, *subtags = self.locale.lower().replace("_", "-").split("-")
        if language in _MONTH_FIRST_LANGUAGES:
            return True
        if not subtags:
            return language == "en"
        return subtags[-1] in _MONTH_FIRST_REGIONS and language != "fr"
