"""The response schemas of an external calendar backend. Unknown keys are ignored."""

from datetime import UTC, date, datetime
from typing import Annotated

from pydantic import AwareDatetime, BeforeValidator, ConfigDict, Field

from turnline.base import FrozenModel

_BLANK_IS_NONE = BeforeValidator(lambda value: value or None)
_Name = Annotated[str, Field(min_length=1, max_length=80)]
_OptionalName = Annotated[_Name | None, _BLANK_IS_NONE]


class FreeTime(FrozenModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    start: AwareDatetime = Field(ge=datetime(1900, 1, 1, tzinfo=UTC), lt=datetime(9000, 1, 1, tzinfo=UTC))
    """Some systems write a missing time as the year 1 or 9999, on which date arithmetic overflows."""
    representative: _Name
    location: _OptionalName = None


class RemoteBooking(FreeTime):
    id: str = Field(min_length=1, max_length=100)
    minutes: int = Field(gt=0, le=24 * 60)
    service: _OptionalName = None
    attendee: _OptionalName = None
    birth_date: Annotated[date | None, _BLANK_IS_NONE] = None


class FreeTimesResponse(FrozenModel):
    times: list[FreeTime]


class BookingsResponse(FrozenModel):
    bookings: list[RemoteBooking]


class WriteResponse(FrozenModel):
    booking: RemoteBooking
