"""The business's own systems: a diary, an order API and calendars. Each request passes through the fault injector."""

from datetime import datetime
from functools import partial

from soak.ledger import Write
from turnline.calendar_protocol import CalendarError
from turnline_infra.diary.staffed import reference_diary
from turnline_infra.local.calls import Call

_ACTIONS = {"book": "booked", "move": "moved", "cancel": "cancelled"}


class ExternalSystems:
    def __init__(self, environment):
        self._environment, stack, scheduling = environment, environment.stack, environment.agent.capabilities.scheduling
        self.diary = reference_diary(environment.agent) if scheduling and scheduling.has_external_calendar else None
        self._returns = {}
        """The response, by idempotency key."""
        handlers = {"diary": self._call_diary, "order_status": self._read_order, "start_return": self._start_return}
        for name, handler in handlers.items():
            stack.integration_stubs[name] = partial(self._call_integration, name, handler)
        for name in ("read_event_period", "write_event", "delete_event"):
            setattr(stack.calendars, name, partial(self._call_calendar, name, getattr(stack.calendars, name)))
        stack.calendars.read_busy_periods = partial(self._read_busy_periods, stack.calendars.read_busy_periods)

    def _call_integration(self, name, handler, request):
        environment, job = self._environment, self._environment.get_current_input()
        call = Call("integration", f"{name}_{'write' if request.key else 'read'}", request)
        return environment.stack.aws.calls.dispatch_call(call, partial(handler, request, job))

    def _record_write(self, action, job, **fields):
        ledger, address = self._environment.ledger, job["route"]["address"]
        turn = ledger.compute_turn_id(address, job["id"])
        ledger.external_writes.append(
            Write(action, ledger.customers[address], ledger.next_event_index(), turn, **fields)
        )

    def _call_diary(self, request, job):
        diary, now = self.diary, self._environment.time.now()
        for booking in list(diary.bookings.values()):  # A request takes time in proportion to the bookings.
            if (now - datetime.fromisoformat(booking["start"])).total_seconds() > 60 * booking["minutes"]:
                del diary.bookings[booking["id"]]
        is_new_write = request.key and request.key not in diary.accepted
        response = diary.answer(request.body)
        if is_new_write and (booking := response.get("booking")):
            self._environment.ledger.feature_counts["diary writes"] += 1
            self._record_write(
                _ACTIONS[request.body["operation"]],
                job,
                start=datetime.fromisoformat(booking["start"]).astimezone(
                    self._environment.agent.get_time_zone(booking["location"])
                ),
                representative=booking["representative"],
                subject=booking["id"],
            )
        return response

    def _read_order(self, request, job):
        self._environment.ledger.feature_counts["integration reads"] += 1
        return {"status": "delivered", "items": "a kettle", "progress": "It was left at your door."}

    def _start_return(self, request, job):
        if request.key not in self._returns:
            self._returns[request.key] = {"return_number": f"R-{len(self._returns)}"}
            self._environment.ledger.feature_counts["integration writes"] += 1
            self._record_write("returned", job, subject=request.body["order"])
        return self._returns[request.key]

    def _call_calendar(self, name, method, *arguments):
        response = self._environment.stack.aws.calls.dispatch_call(
            Call("calendar", name, None), partial(method, *arguments)
        )
        self._environment.ledger.feature_counts["calendar event writes"] += name == "write_event"
        return response

    def _read_busy_periods(self, method, queries, window):
        try:
            return self._call_calendar("read_busy_periods", method, queries, window)
        except CalendarError as error:
            return [error] * len(queries)
