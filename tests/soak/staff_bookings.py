"""Simulates staff who change bookings: at the console, in a representative's calendar, or in another system."""

from datetime import datetime, timedelta

from soak.checks.wording import states_weekday
from soak.ledger import BusyPeriod, Write
from soak.staff import call_console, put_event
from turnline.ids import generate_id
from turnline.store.calendar_events import get_event_id

_REFUSAL_STATUSES = (404, 409, 502)


def add_busy_event(environment, representative, start):
    """Add an event of one hour to the calendar of `representative`."""
    period = (int(start.timestamp()), int(start.timestamp()) + 3600)
    calendar = environment.stack.calendars.memory[environment.agent.capabilities.scheduling.calendars[representative]]
    calendar.other_periods.append(period)
    environment.ledger.busy_periods.append(BusyPeriod(environment.ledger.next_event_index(), representative, *period))


class StaffBookingSimulator:
    def __init__(self, environment, diary):
        self._environment, self._rng, self._diary = environment, environment.rng, diary
        self._scheduling = environment.agent.capabilities.scheduling

    def change_bookings(self, person):
        """Make one random change that concerns `person`."""
        if not self._scheduling or person.number in self._environment.ledger.erasures:
            return
        if self._scheduling.has_external_calendar:
            self._change_diary(person)
        elif self._scheduling.calendars and self._rng.random() < 0.5:
            self._change_calendar(person)
        elif self._rng.random() < 0.2:
            self._announce_new_appointment(person)
        else:
            self._change_at_console(person)

    def release_awaited_slot(self, waitlist_reply):
        """Cancel an upcoming booking on the day that `waitlist_reply` names, which may start an offer."""
        ledger = self._environment.ledger
        bookings = [
            stored
            for stored in self._list_upcoming_bookings()
            if states_weekday(waitlist_reply, datetime.fromisoformat(stored["booking"]["start"]))
        ]
        for stored in self._rng.sample(bookings, min(len(bookings), 2)):
            self._request_change(ledger.customers[stored["anchor"]], stored)

    def _choose_start(self):
        """Return one of the few times that customers also ask for."""
        today = (
            self._environment.time.now()
            .astimezone(self._environment.agent.get_time_zone())
            .replace(second=0, microsecond=0)
        )
        hour, minute = self._rng.choice((11, 14, 15, 15)), self._rng.choice((0, 0, 30))
        return today.replace(hour=hour, minute=minute) + timedelta(days=self._rng.randint(1, 5))

    def _list_upcoming_bookings(self):
        return [
            stored
            for stored in self._environment.ledger.bookings.values()
            if not stored["cancelled"]
            and datetime.fromisoformat(stored["booking"]["start"]) > self._environment.time.now()
        ]

    def _choose_booking(self, person):
        customers = self._environment.ledger.customers
        bookings = [each for each in self._list_upcoming_bookings() if customers[each["anchor"]] == person.number]
        return self._rng.choice(bookings) if bookings else None

    def _record_request(self, action, customer, start=None, booking_id=None, *, is_from_console=False):
        ledger = self._environment.ledger
        request = Write(
            action,
            customer,
            ledger.next_event_index(),
            start=start,
            subject=booking_id,
            is_from_console=is_from_console,
        )
        ledger.staff_writes.append(request)

    def _change_at_console(self, person):
        start = self._choose_start()
        if stored := self._choose_booking(person):
            self._request_change(person.number, stored, self._rng.choice((start, None)))
        elif person.phone:
            body = {"phone": person.number, "name": person.name, "consent": True, "start": start.isoformat()}
            body["representative"] = self._scheduling.representatives[0].name
            if services := self._scheduling.services[:2]:
                body["service"] = self._rng.choice(services).name
            self._record_request("booked", person.number, start, is_from_console=True)
            self._post_request(person.number, "bookings", body)

    def _request_change(self, customer, stored, new_start=None):
        """Move the booking to `new_start`, or cancel it if that is None."""
        booking_id = stored["booking"]["id"]
        self._record_request(
            "moved" if new_start else "cancelled", customer, new_start, booking_id, is_from_console=True
        )
        path = f"people/{stored['person_id']}/bookings/{booking_id}/{'move' if new_start else 'cancel'}"
        self._post_request(customer, path, {"start": new_start.isoformat()} if new_start else {})

    def _post_request(self, customer, path, fields):
        body = fields | {"request_id": generate_id()}

        def send_request():
            status = call_console(self._environment, "POST", path, body).status
            return 200 if status in _REFUSAL_STATUSES else status

        self._environment.send_with_retries(send_request, customer=customer)

    def _announce_new_appointment(self, person):
        if person.phone:
            start, name = self._choose_start(), self._rng.choice(self._scheduling.representatives).name
            booking = {"id": generate_id(), "start": start.isoformat(), "representative": name, "minutes": 30}
            self._record_request("booked", person.number, start, booking["id"])
            self._announce_appointment(person, booking)

    def _announce_appointment(self, person, booking, is_cancelled=False):
        detail = {
            "person": {"phone": person.number, "name": person.name, "consent": True},
            "appointment": booking,
            "cancelled": is_cancelled,
            "changed_at": self._environment.time.now().isoformat(),
        }
        put_event(self._environment, "Turnline Appointment", detail)

    def _change_diary(self, person):
        """Cancel a booking in the external diary or make one, and usually announce it."""
        if not person.phone:
            return
        diary, owner = self._diary, {"phone": person.number}
        if existing := list(diary.get_bookings(owner).values()):
            booking = diary.bookings.pop(self._rng.choice(existing)["id"])
            self._record_request("cancelled", person.number, booking_id=booking["id"])
        else:
            start = self._choose_start()
            booking = {"start": start.isoformat(), "representative": "Marisol", "minutes": 60, "service": "Cleaning"}
            booking |= {"location": "Lakeside", "birth_date": "1985-07-31"}
            request = {"operation": "book", "person": owner, "booking": booking}
            if not (booking := diary.apply_write(request).get("booking")):
                return
            self._record_request("booked", person.number, start, booking["id"])
        if self._rng.random() < 0.8:
            self._announce_appointment(person, booking, is_cancelled=bool(existing))

    def _change_calendar(self, person):
        """Move or delete the event of a booking, or else add an unrelated event."""
        environment, start, stored = self._environment, self._choose_start(), self._choose_booking(person)
        calendars = {
            name: environment.stack.calendars.memory[each] for name, each in self._scheduling.calendars.items()
        }
        seconds, event_id = int(start.timestamp()), stored and get_event_id(stored["booking"]["link"])
        if not (calendar := next((each for each in calendars.values() if event_id in each.events), None)):
            add_busy_event(environment, self._rng.choice(list(calendars)), start)
        elif self._rng.random() < 0.5:
            del calendar.events[event_id]
            self._record_request("cancelled", person.number, booking_id=stored["booking"]["id"])
        else:
            event = calendar.events[event_id]
            calendar.events[event_id] = event._replace(period=(seconds, seconds + event.period[1] - event.period[0]))
            self._record_request("moved", person.number, start, stored["booking"]["id"])
