"""An external calendar cannot join the commit, so it may have made a change that the conversation still asks about."""

from turnline.capabilities.scheduling.availability import get_backend, list_bookings
from turnline.capabilities.scheduling.changes import find_existing_booking
from turnline.capabilities.scheduling.fields import build_booking_fields
from turnline.capabilities.scheduling.reminders import build_change_effects, restore_stored_link
from turnline.conversation.effects import ChangeBooking
from turnline.definition.steps import Act, Confirm
from turnline.errors import IntegrationUnavailableError
from turnline.flows.engine import finish_flow
from turnline.flows.flow import Flow, RunningFlow
from turnline.ids import generate_id


def find_uncommitted_change(flow: Flow) -> ChangeBooking | None:
    """Return the change that `flow` is asking to confirm, if the external calendar has already made it.

    Without this, the person would be told that their own time had been taken, and would book a second one.
    """
    context, before = flow.context, flow.run.booking
    if not isinstance(flow.step, Confirm) or not context.agent.capabilities.scheduling:
        return None
    if not get_backend(context).is_external:
        return None
    action_names = (step.act for step in flow.steps[flow.run.position :] if isinstance(step, Act))
    action_name = next((name for name in action_names if name.startswith("scheduling.")), None)
    try:
        if action_name == "scheduling.cancel" and before and before.start > context.turn.now:
            is_cancelled = all(booking.id != before.id for booking in list_bookings(context))
            return ChangeBooking(before=before) if is_cancelled else None
        if action_name in ("scheduling.book", "scheduling.move") and "time" in flow.values:
            moving = before if action_name == "scheduling.move" else None
            after = find_existing_booking(context, flow.values, moving)
            return ChangeBooking(before=moving, after=after) if after else None
    except IntegrationUnavailableError:  # A no can be answered without the calendar.
        pass
    return None


def adopt_uncommitted_change(flow: RunningFlow, change: ChangeBooking) -> None:
    """Store `change`, tell the person, and end the Flow. Nothing is written to the external calendar."""
    context, wording = flow.context, flow.context.agent.wording
    after = change.after and change.after.model_copy(update={"link": change.after.link or generate_id()})
    after = after and restore_stored_link(context, after)
    booking = after or change.before
    assert booking
    context.add_effects(*build_change_effects(context, change.before, after))
    context.turn = context.turn.add_external_writes(*context.turn.input.earlier_writes)
    context.dialogue.unconfirmed_write_at = None
    line = wording.already_booked if after else wording.already_cancelled
    context.say_line(line, **build_booking_fields(context, booking))
    flow.record_step("found the change already made")
    finish_flow(flow)
