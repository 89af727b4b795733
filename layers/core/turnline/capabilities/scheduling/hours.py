"""Slots within the representatives' working hours, regardless of bookings."""

from collections.abc import Mapping
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from turnline.capabilities.scheduling.backends.protocol import AvailabilityQuery
from turnline.capabilities.scheduling.slot_set import SlotSet
from turnline.definition.agent import Agent
from turnline.definition.capabilities import Representative, Scheduling
from turnline.definition.values import MinuteRange, parse_date_range, parse_weekly_hours

_SECONDS_PER_DAY = 24 * 3600


def list_service_representatives(scheduling: Scheduling, service: str | None) -> list[Representative]:
    return [each for each in scheduling.representatives if scheduling.can_provide_service(each.name, service, None)]


def list_working_slots(agent: Agent, scheduling: Scheduling, query: AvailabilityQuery) -> SlotSet:
    """Return the slots for `query`, with one bit a minute, and representatives in the order of agent.yaml."""
    # Whole UTC days, so that the cached masks serve every query of the day.
    first_day, last_day = (int(each.timestamp()) // _SECONDS_PER_DAY for each in (query.since, query.until))
    timestamps = range(first_day * _SECONDS_PER_DAY, (max(first_day, last_day) + 1) * _SECONDS_PER_DAY, 60)
    masks = {
        (representative.name, location or None): _build_working_mask(
            agent, scheduling, representative, location or None, hours, query.minutes, timestamps
        )
        for representative in list_service_representatives(scheduling, query.service)
        for location, hours in (representative.hours_at or {query.location or "": representative.hours}).items()
        if query.location in (None, location)
    }
    return SlotSet(timestamps, masks, agent.get_time_zone).filter_by_period(query.since, query.until)


def _build_working_mask(
    agent: Agent,
    scheduling: Scheduling,
    representative: Representative,
    location: str | None,
    hours: Mapping[str, str],
    minutes: int,
    timestamps: range,
) -> int:
    location_zone, location_config = agent.get_time_zone(location), agent.get_location(location)
    zone = ZoneInfo(representative.time_zone) if representative.time_zone else location_zone
    blackouts = tuple(map(parse_date_range, (*scheduling.blackout_dates, *representative.blackout_dates)))
    step = scheduling.starts_every // timedelta(minutes=1)
    mask = _build_start_mask(parse_weekly_hours(hours), zone, blackouts, minutes, step, timestamps)
    if location_config and location_config.hours:
        mask &= _build_start_mask(parse_weekly_hours(location_config.hours), location_zone, (), minutes, 1, timestamps)
    return mask


@lru_cache(maxsize=512)
def _build_start_mask(
    week: tuple[tuple[MinuteRange, ...], ...],
    zone: ZoneInfo,
    blackouts: tuple[tuple[date, date], ...],
    minutes: int,
    step: int,
    timestamps: range,
) -> int:
    """Return the mask over `timestamps` of the starts, `step` minutes apart, at which `minutes` fit in `week`."""
    digits = bytearray(b"0") * len(timestamps)
    day, last_day = (datetime.fromtimestamp(timestamps[index], zone).date() for index in (0, -1))
    while day <= last_day:
        for period in () if any(first <= day <= last for first, last in blackouts) else week[day.weekday()]:
            # Counts elapsed minutes, so that a daylight saving transition neither adds nor drops a slot.
            opens, closes = ((_to_epoch_seconds(day, each, zone) - timestamps[0]) // 60 for each in period)
            starts = range(max(opens, opens % step), min(closes - minutes + 1, len(digits)), step)
            if starts:
                digits[starts.start : starts.stop : step] = b"1" * len(starts)
        day += timedelta(days=1)
    return int(digits[::-1], 2)


@lru_cache(maxsize=8192)  # Representatives share most of their opening and closing times.
def _to_epoch_seconds(day: date, minutes: int, zone: ZoneInfo) -> int:
    return int((datetime.combine(day, time(), zone) + timedelta(minutes=minutes)).timestamp())
