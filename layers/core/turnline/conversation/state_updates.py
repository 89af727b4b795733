"""Applies a turn to the Person record and the snapshot. The size of both is bounded."""

from datetime import timedelta
from typing import Any

from turnline.conversation.effects import (
    ChangeAddress,
    ChangeBurst,
    ChangeConsent,
    ChangeOwner,
    Effect,
    SaveFact,
    apply_booking_changes,
)
from turnline.conversation.inputs import Appointment, MissedCall, Opening, Outreach, StaffInput, TimerInput
from turnline.conversation.message_context import EditableMessage
from turnline.conversation.outbox import Notification, Timer
from turnline.conversation.person import MAX_LISTED_BOOKINGS, Consent, Person, select_visits
from turnline.conversation.snapshot import MAX_WEBHOOK_DELAY, Dialogue, LoopGuardState, RecentMessage, Snapshot
from turnline.conversation.turn import Turn
from turnline.ids import compute_digest
from turnline.text_format import truncate_text

RECENT_LINES = 20
LINE_LENGTH = 500
"""Longer messages are truncated in the snapshot. The transcript keeps their full text."""
_DAY = timedelta(days=1)


def build_updated_person(turn: Turn) -> Person:
    person, content = turn.person, turn.input.content
    changes: dict[str, Any] = {}
    if change := turn.language_change:
        changes |= {"language": change.language, "is_language_requested": change.is_requested}
    if any(isinstance(each, ChangeConsent) and each.change.consent is Consent.WITHDRAWN for each in turn.effects):
        person = person.add_opt_out_digests([compute_digest(turn.id)])
    for effect in turn.effects:
        if isinstance(effect, SaveFact):
            changes["facts"] = changes.get("facts", person.facts) | {effect.field: effect.value}
            if effect.field == "name":
                changes["is_name_from_appointment"] = isinstance(content, Appointment)
        elif isinstance(effect, ChangeConsent) and effect.change.scope != "all":
            consents = changes.get("scoped_consents", person.scoped_consents)
            changes["scoped_consents"] = consents | {effect.change.scope: effect.change}
        elif isinstance(effect, ChangeAddress):
            changes["addresses"] = (effect.route.address,)
        elif isinstance(effect, ChangeConsent):
            changes |= {"consent": effect.change.consent, "consent_changed": effect.change}
    bookings = apply_booking_changes((*person.visits, *person.bookings), turn.effects)
    current = [booking for booking in bookings if booking.end > turn.now]
    changes["visits"] = select_visits(bookings, turn.now)
    changes["bookings"] = tuple(current[:MAX_LISTED_BOOKINGS])
    changes["has_unlisted_bookings"] = person.has_unlisted_bookings or len(current) > MAX_LISTED_BOOKINGS
    if turn.sends and (
        isinstance(content, Outreach)
        or (isinstance(content, TimerInput) and content.purpose in ("nudge", "follow_up", "waitlist_offer"))
    ):
        changes["started_at"] = (*(at for at in person.started_at if turn.now - at < _DAY), turn.now)
    return person.model_copy(update=changes)


def build_updated_snapshot(turn: Turn, stamp: float) -> Snapshot:
    before, content = turn.snapshot, turn.input.content
    is_new_message = turn.input.is_from_person and not turn.input.deferred
    outbound = [
        RecentMessage(
            who="staff" if message.by == "staff" else "agent",
            text=truncate_text(message.text, LINE_LENGTH),
            at=turn.now,
            is_automatic=_is_automatic_reply(turn) or None,
        )
        for message in turn.reply
    ]
    changes: dict[str, Any] = {
        "sequence": before.sequence + 1,
        "at": turn.now,
        "dialogue": _update_dialogue(turn, stamp),
        "recent": (*_add_inbound_message(turn), *outbound)[-RECENT_LINES:],
        "pace": _update_loop_guard(turn),
        "spend": turn.spend if turn.cost.usd else before.spend,
        "test": turn.test if is_new_message or not before.sequence else before.test,
    }
    # A message that a Policy defers is read with its burst again when it is retried.
    if turn.burst_text is not None and not any(_is_retry(turn, effect) for effect in turn.effects):
        changes["burst"] = None
    # After another exchange, a message no longer completes what the person was asked to go on with.
    if before.burst and not before.burst.is_pending and (turn.reply or turn.changes_owner):
        changes["burst"] = None
    for effect in turn.effects:
        if isinstance(effect, ChangeBurst):
            changes["burst"] = effect.burst
        elif isinstance(effect, ChangeAddress):
            changes["route"] = effect.route
        elif isinstance(effect, ChangeOwner):
            changes |= {"handoff": effect.handoff, "has_takeover_lapsed": False}
    if is_new_message:
        changes["has_takeover_lapsed"] = False
        changes["file_event"] = None
        changes["is_marked_done"] = before.is_marked_done and turn.stopped_by == "help"
    elif isinstance(content, StaffInput) and content.action == "mark_done" and turn.changes_owner:
        changes["is_marked_done"] = True
    if is_new_message or not before.route:
        changes["route"] = turn.route
    if is_new_message and turn.route.channel == "whatsapp":
        changes["whatsapp_at"] = turn.now
    if isinstance(content, MissedCall):
        changes["call_missed_at"] = turn.now
        if turn.sends:
            changes["call_texted_at"] = turn.now
        if any(isinstance(effect, Notification) and effect.needs_human for effect in turn.effects):
            changes["call_alerted_at"] = turn.now
    if isinstance(content, Outreach) and turn.sends:
        changes |= {"campaign": content.campaign, "campaign_at": turn.now, "campaign_replied": False}
    elif is_new_message:
        changes["campaign_replied"] = True
    return before.model_copy(update=changes)


def _is_automatic_reply(turn: Turn) -> bool:
    """Return whether the turn's reply answers nothing that the person asked."""
    if turn.input.is_from_person:
        return turn.stopped_by in ("help", "handoff")
    return not isinstance(turn.input.content, StaffInput | MissedCall | Opening)


def _is_retry(turn: Turn, effect: Effect) -> bool:
    return isinstance(effect, Timer) and effect.input.deferred and effect.input.content == turn.input.content


def _add_inbound_message(turn: Turn) -> tuple[RecentMessage, ...]:
    """Return the recent messages with the input. A deferred input is among them, and only gains its `message_use`."""
    received, recent = turn.input, turn.snapshot.recent
    if not received.is_from_person or turn.is_superseded:
        return recent
    if received.deferred:
        return tuple(
            line.model_copy(update={"editable": line.editable.model_copy(update={"use": turn.message_use})})
            if turn.message_use and line.editable and line.editable.stamp == received.stamp
            else line
            for line in recent
        )
    editable = None
    if received.route.channel == "whatsapp" and received.content.type == "message":
        previous = turn.edited_message.editable if turn.edited_message else None
        use = turn.message_use or (previous.use if previous else None)
        editable = EditableMessage(turn=received.original_turn_id, stamp=received.stamp, use=use)
    placeholder = f"[{received.files[0].kind}]" if received.files else "[no text]"
    text = truncate_text(received.text or placeholder, LINE_LENGTH)
    refers_to = truncate_text(turn.referenced_text, LINE_LENGTH) if turn.referenced_text else None
    line = RecentMessage(who="person", text=text, at=turn.now, refers_to=refers_to, editable=editable)
    return (*recent, line.model_copy(update={"is_automatic": True}) if turn.stopped_by == "help" else line)


def _update_dialogue(turn: Turn, stamp: float) -> Dialogue:
    dialogue, earlier = turn.current_dialogue, turn.snapshot.dialogue.question
    if turn.input.is_from_person and not turn.dialogue:
        dialogue = dialogue.model_copy(update={"is_opt_out_suspected": False})
    if turn.consent is Consent.WITHDRAWN is not turn.person.consent:
        # Reset the dialogue on opt-out, so that a YES that opts back in cannot answer an open question.
        return dialogue.model_copy(update={"playbook": None, "flows": [], "question": None, "misses": 0})
    question, is_on_web = dialogue.question, turn.route.channel == "web"
    closed_at = turn.snapshot.dialogue.question_closed_at
    if earlier and earlier.accepts_yes and not (question and question.id == earlier.id):
        closed_at = turn.now
    elif closed_at and turn.now - closed_at >= MAX_WEBHOOK_DELAY:
        closed_at = None
    if question and question.stamp is None:
        # A repeat keeps the original stamp, so that an answer sent before the repeat is still valid.
        is_repeat = earlier and earlier.id == question.id and not earlier.talked_over and turn.now - earlier.at < _DAY
        if earlier and is_repeat:
            history = {
                "stamp": earlier.stamp,
                "turns": (*earlier.turns[:1], turn.id),
                "replaced_a_question": earlier.replaced_a_question,
                "web_sequence": earlier.web_sequence if is_on_web else None,
            }
        else:
            history = {
                "stamp": stamp,
                "turns": (turn.id,),
                "replaced_a_question": closed_at is not None,
                "web_sequence": turn.snapshot.sequence + 1 if is_on_web else None,
            }
        question = question.model_copy(update=history)
    elif question and (turn.reply or turn.snapshot.handoff):
        question = question.model_copy(update={"talked_over": True})
    return dialogue.model_copy(update={"question": question, "question_closed_at": closed_at})


def _update_loop_guard(turn: Turn) -> LoopGuardState:
    """Return the loop guard's state. Short answers that advance a Flow do not count as repeats."""
    state = turn.loop_guard_state or turn.snapshot.pace
    if not turn.input.is_from_person:
        return state
    before, after = turn.snapshot.dialogue, turn.current_dialogue
    advanced = [(run.id, run.asked) for run in before.flows] != [(run.id, run.asked) for run in after.flows]
    tripped = turn.stopped_by == "loop_guard"
    return state.model_copy(update={"tripped": tripped, "heard": () if advanced and not state.wordy else state.heard})
