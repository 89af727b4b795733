"""The Policies for stale inputs. A timer is never cancelled, so it is validated when it fires."""

from turnline.conversation.inputs import Appointment, TimerInput
from turnline.conversation.turn import Turn
from turnline.definition.agent import Agent
from turnline.language.analysis import MessageAnalysis
from turnline.policies.results import PolicyResult


def check_stale_timer(turn: Turn, agent: Agent, message: MessageAnalysis) -> PolicyResult | None:
    content = turn.input.content
    if isinstance(content, TimerInput) and _is_lapsed_reminder(turn, content):
        text = "A reminder was not sent, because it was delayed until its booking had begun."
        effects = [turn.build_notification("reminder_withheld", text)]
        return PolicyResult("stale_timer", "The booking has begun.", effects=effects)
    reason = _find_stale_reason(turn, agent, content) if isinstance(content, TimerInput) else None
    if not reason and isinstance(content, TimerInput) and content.purpose == "follow_up":
        from turnline.policies.follow_ups import check_follow_up  # An optional feature.

        return check_follow_up(turn, agent, content)
    return PolicyResult("stale_timer", reason) if reason else None


def check_lead_timer(turn: Turn, agent: Agent, message: MessageAnalysis) -> PolicyResult | None:
    """Stop a lead's timer, which sends nothing and so must not be deferred. `record` notifies staff if it is due."""
    content = turn.input.content
    is_lead_timer = isinstance(content, TimerInput) and content.purpose == "lead"
    return PolicyResult("lead", "The timer checks whether a lead is still unfinished.") if is_lead_timer else None


def check_stale_appointment_event(turn: Turn, agent: Agent, message: MessageAnalysis) -> PolicyResult | None:
    """Stop an appointment event that is older than the stored change to that appointment."""
    event = turn.input.content
    if isinstance(event, Appointment) and event.changed and turn.appointment:
        stored_at = turn.appointment.changed
        is_booked = turn.foreign_booking or any(booking.id == event.booking.id for booking in turn.person.bookings)
        # Event timestamps have one-second precision. On a tie, a cancellation takes precedence.
        if stored_at and (event.changed < stored_at or (event.changed == stored_at and not is_booked)):
            return PolicyResult("stale_news", "A later change to this appointment is already known.")
    return None


def _is_lapsed_reminder(turn: Turn, timer: TimerInput) -> bool:
    return timer.purpose == "reminder" and any(
        booking.id == timer.about and timer.start == booking.start <= turn.now for booking in turn.person.bookings
    )


def _find_stale_reason(turn: Turn, agent: Agent, timer: TimerInput) -> str | None:
    """Return the reason why the timer `due` no longer applies, or None if it does."""
    snapshot = turn.snapshot
    if timer.template and timer.template not in agent.templates:
        return f'The template "{timer.template}" no longer exists.'
    match timer.purpose:
        case "reminder":
            if not any(booking.id == timer.about and booking.start == timer.start for booking in turn.person.bookings):
                return "The booking was moved or cancelled."
        case "staff_notice" if timer.booking:
            slots = [(each.start, each.representative) for each in turn.person.bookings if each.id == timer.about]
            if timer.change != "cancelled" and (timer.start, timer.booking.representative) not in slots:
                return "The booking has ended, or was moved or cancelled."
            return "The booking has begun." if timer.booking.start <= turn.now else None
        case "nudge":
            return None if [run.id for run in snapshot.dialogue.flows[-1:]] == [timer.about] else "The Flow has ended."
        case "raise_handoff" | "end_handoff":
            handoff = snapshot.handoff
            return None if handoff and handoff.waiting and handoff.id == timer.about else "Staff have answered."
    return None
