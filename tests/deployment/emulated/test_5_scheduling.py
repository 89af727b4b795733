"""The waitlist, external calendars and the console's front desk routes."""

from datetime import UTC

import pytest

from deployment.emulated_stack import (
    get_future_time,
    run_turnline,
    wait_until,
)
from support.calendars import CALDAV_PATH
from support.radicale_server import PASSWORD
from support.waitlist import OFFER

pytestmark = pytest.mark.deployment


def test_a_waiting_person_is_offered_unblocked_time_and_can_accept_after_their_entry_is_removed(cloud):
    number, start = "+12125550161", get_future_time(10)
    period = {"start": start.isoformat(), "end": get_future_time(18).isoformat()}
    block = cloud.call_console("POST", "/v1/agents/mia/blocks", period | {"request_id": "1", "representative": "Sam"})
    cloud.send_and_wait(f"put me on the waitlist for {start:%B} {start.day}", number)
    assert "You're on the waitlist" in cloud.send_and_wait("Ida Moss", number)

    cloud.call_console("DELETE", f"/v1/agents/mia/blocks/{block['id']}")
    wait_until(lambda: any(OFFER in message.text for message in cloud.get_messages_to(number)))
    (entry,) = cloud.call_console("GET", "/v1/agents/mia/waitlist")["items"]
    cloud.call_console("DELETE", f"/v1/agents/mia/conversations/{entry['anchor']}/waitlist/{entry['id']}")

    assert "You're booked" in cloud.confirm_and_wait(number)


def test_staff_bookings_reach_a_calendar_and_follow_a_moved_event(cloud):
    def create_booking(hour, phone):
        request = {"start": get_future_time(hour).isoformat(), "representative": "Sam", "phone": phone}
        cloud.call_console("POST", "/v1/agents/ana/bookings", request | {"request_id": phone[1:], "name": "Ida"})

    run_turnline("secret", "set", "calendar", input=f"{PASSWORD}\n")
    create_booking(11, "+12125550162")
    (event,) = wait_until(lambda: cloud.caldav.list_events(CALDAV_PATH))
    create_booking(14, "+12125550163")
    wait_until(lambda: len(cloud.caldav.list_events(CALDAV_PATH)) == 2)

    properties = f"DTSTART:{get_future_time(14).astimezone(UTC):%Y%m%dT%H%M%SZ} DURATION:PT30M"
    cloud.caldav.add_event(CALDAV_PATH, properties, uid=str(event["UID"]))
    create_booking(11, "+12125550164")

    assert "It overlaps another." in str(cloud.call_console("GET", "/v1/agents/ana/notifications"))


@pytest.mark.parametrize("route", ["work-queue", "unanswered", "calendar", "calendar/busy", "free-times", "campaigns"])
def test_a_console_route_is_deployed_and_authorised(cloud, route):
    assert cloud.call_console("GET", f"/v1/agents/ana/{route}")
