"""The Policies for STOP, START and HELP, and the suppression of messages after an opt-out."""

from turnline.conversation.chip_payloads import parse_payload
from turnline.conversation.effects import Effect
from turnline.conversation.inputs import ConsentSignal, StaffInput, Tap, Text
from turnline.conversation.outbox import Notification
from turnline.conversation.person import Consent
from turnline.conversation.turn import Turn
from turnline.definition.agent import Agent
from turnline.definition.placeholders import fill_placeholders
from turnline.flows.fields import build_language_context, build_person_fields
from turnline.language.analysis import ConsentRequest, Feature, MessageAnalysis
from turnline.language.selection import analyze_text
from turnline.policies.results import PolicyResult

_CARRIER_OPT_IN_KEYWORD = "yes"
"""Providers treat it as START after an opt-out, in any language."""


def find_consent_request(turn: Turn, agent: Agent, message: MessageAnalysis) -> ConsentRequest | None:
    """Return the consent request in `message`. A tap on one of the agent's chips is never one, whatever its label."""
    content = turn.input.content
    if not (isinstance(content, Text) or (isinstance(content, Tap) and parse_payload(content.payload) is None)):
        return None
    if turn.input.is_edit and _may_be_opt_in(message):
        return None  # An edit confirms nothing, and so never opts in.
    if turn.is_opted_out and message.normalized_text == _CARRIER_OPT_IN_KEYWORD:
        return ConsentRequest("start", _CARRIER_OPT_IN_KEYWORD)
    request = message.consent_request
    if request and request.may_mean_booking and _may_cancel_something(turn):
        return None
    if request and request.may_mean_membership and _may_end_membership(turn, agent):
        return None
    if request and request.kind != "help" and turn.route.channel == "web":
        # On the web, "stop" and "cancel" refer to the conversation unless the request mentions messages.
        is_opt_out = request.kind == "stop" and turn.person.phone and Feature.MENTIONS_MESSAGES in message.features
        return request if is_opt_out else None
    return request


def _may_be_opt_in(message: MessageAnalysis) -> bool:
    request = message.consent_request
    return message.normalized_text == _CARRIER_OPT_IN_KEYWORD or (request is not None and request.kind == "start")


def _may_cancel_something(turn: Turn) -> bool:
    """Return whether there is a Flow or a booking to cancel. A word that the provider took as an opt-out is one."""
    content, dialogue = turn.input.content, turn.snapshot.dialogue
    if isinstance(content, Text) and content.answered_by_provider:
        return False
    answers_reminder = dialogue.question and dialogue.question.bookings
    return bool(answers_reminder or (not _answers_outreach(turn) and (dialogue.flows or turn.upcoming_bookings)))


def _may_end_membership(turn: Turn, agent: Agent) -> bool:
    """Return whether a Playbook is about subscriptions or memberships, so that the person may have one to end."""
    content = turn.input.content
    if _answers_outreach(turn) or (isinstance(content, Text) and content.answered_by_provider):
        return False
    context = build_language_context(agent, turn.now)
    texts = (text for each in agent.playbooks.values() if each.flow for text in (each.name, each.when, *each.examples))
    return any(Feature.MENTIONS_MEMBERSHIP in analyze_text(text, context).features for text in texts)


def _answers_outreach(turn: Turn) -> bool:
    return bool(turn.snapshot.campaign_at and not turn.snapshot.campaign_replied)


def handle_consent_request(turn: Turn, agent: Agent, message: MessageAnalysis) -> PolicyResult | None:
    content = turn.input.content
    if isinstance(content, ConsentSignal) and content.scope != "all":
        return _change_scoped_consent(turn, content)
    if isinstance(content, ConsentSignal):
        if content.granted:  # The keyword also arrives as a message, whose turn sends the confirmation.
            return _apply_opt_in(turn, agent, content.how, should_reply=False)
        if content.changed_at and _is_superseded_by(turn, Consent.GRANTED):
            return PolicyResult("opt_in", "The person has opted in since the provider rejected that message.")
        return _apply_opt_out(turn, agent, message, content.how, should_reply=content.confirm)
    if turn.input.deferred or not (request := find_consent_request(turn, agent, message)):
        return None
    should_reply = not (isinstance(content, Text) and content.answered_by_provider)
    source = f"{request.keyword.upper() if request.keyword else 'Their own words'} on {turn.route.channel}"
    if request.is_marketing_only and should_reply and not turn.is_opted_out:
        change = turn.build_consent_change(Consent.WITHDRAWN, source, "marketing")
        text = agent.format_wording(agent.wording.marketing_stopped)
        return PolicyResult(
            "opt_out", "The person refused marketing, and keeps reminders.", reply=text, effects=[change]
        )
    if request.kind == "stop":
        return _apply_opt_out(turn, agent, message, source, should_reply=should_reply)
    if request.kind == "start":
        return _apply_opt_in(turn, agent, source, should_reply=should_reply)
    line = agent.wording.web_help if turn.route.channel == "web" else agent.wording.help
    reply = agent.format_wording(line) if should_reply else None
    return PolicyResult("help", "The person asked for help.", reply=reply, despite_opt_out=True)


def check_opt_out(turn: Turn, agent: Agent, message: MessageAnalysis) -> PolicyResult | None:
    """Stop a turn that would message an opted-out person. Handoff timeouts and appointment events still apply."""
    content = turn.input.content
    by_staff = isinstance(content, StaffInput) and content.action == "reply" and not content.is_echo
    would_send = turn.input.is_from_person or by_staff or content.type == "opening" or turn.input.is_unprompted
    if not would_send or getattr(content, "purpose", None) == "end_handoff":
        return None
    if turn.is_opted_out:
        return PolicyResult("opt_out", "The person has opted out.", effects=_report_unanswerable_message(turn, message))
    if turn.snapshot.dialogue.is_opt_out_suspected and turn.input.is_unprompted:
        return PolicyResult("opt_out", "The person's last message may have asked for no more.")
    return None


def _report_unanswerable_message(turn: Turn, message: MessageAnalysis) -> list[Notification]:
    """Tell staff if someone who has opted out asks for something, or writes while they still have a booking."""
    is_new_message = turn.input.is_from_person and not (turn.input.deferred or message.is_tapback)
    is_reported = turn.snapshot.open_work_item or any(isinstance(effect, Notification) for effect in turn.effects)
    if not is_new_message or is_reported:
        return []
    is_actionable = turn.upcoming_bookings or message.features & {Feature.QUESTION, Feature.REQUEST}
    if not (Feature.HUMAN_REQUEST in message.features or (message.unread_words and is_actionable)):
        return []
    text = "The person wrote after opting out. Read it: they cannot be answered by message."
    return [turn.build_notification("opted_out_with_request", text, needs_human=True)]


def _change_scoped_consent(turn: Turn, signal: ConsentSignal) -> PolicyResult:
    """Apply `signal` unless a later change is stored, by provider timestamp. On a tie, an opt-out takes precedence."""
    latest, changed_at = turn.person.scoped_consents.get(signal.scope), signal.changed_at or turn.now
    policy, consent = ("opt_in", Consent.GRANTED) if signal.granted else ("opt_out", Consent.WITHDRAWN)
    if latest and (changed_at < latest.at or (changed_at == latest.at and signal.granted)):
        return PolicyResult(policy, f"A later choice about {signal.scope} is already known.")
    change = turn.build_consent_change(consent, signal.how, signal.scope, changed_at)
    return PolicyResult(policy, f"Consent to {signal.scope} is {consent}: {signal.how}.", effects=[change])


def _apply_opt_out(
    turn: Turn, agent: Agent, message: MessageAnalysis, source: str, *, should_reply: bool
) -> PolicyResult:
    notifications = _build_request_notifications(turn, message, source)
    if turn.person.consent is Consent.WITHDRAWN:
        # A repeated opt-out updates the timestamp, so that it overrides an earlier START that arrives late.
        is_superseded = _is_superseded_by(turn, Consent.WITHDRAWN)
        renewed = [] if is_superseded else [turn.build_consent_change(Consent.WITHDRAWN, source)]
        reason = "The person had already opted out, and was told so then."
        reply = None if turn.is_opted_out else agent.format_wording(agent.wording.opted_out)
        return PolicyResult("opt_out", reason, reply=reply, effects=[*renewed, *notifications])
    effects: list[Effect] = [
        turn.build_consent_change(Consent.WITHDRAWN, source),
        turn.build_event("Opted Out", how=source),
    ]
    effects += notifications
    lines = [agent.wording.opted_out]
    # CANCEL may refer to the appointment, and the opt-out prevents a clarifying question.
    if booking_count := len(turn.upcoming_bookings):
        text = f"The person opted out ({source}) and still has {booking_count} booked. Nothing was cancelled."
        effects.append(turn.build_notification("opted_out_with_booking", text, needs_human=True))
        lines.append(agent.wording.still_booked)
    reply = fill_placeholders(" ".join(lines), build_person_fields(agent, {})) if should_reply else None
    return PolicyResult(
        "opt_out", f"The person opted out: {source}.", reply=reply, despite_opt_out=True, effects=effects
    )


def _build_request_notifications(turn: Turn, message: MessageAnalysis, source: str) -> list[Notification]:
    """Return a notification if the opt-out also asks for or reports something, which the agent may not answer."""
    content = turn.input.content
    has_attachment = isinstance(content, Text) and bool(content.attachments)
    is_reported = any(isinstance(effect, Notification) and effect.needs_human for effect in turn.effects)
    if is_reported or not (has_attachment or message.says_more_than_opt_out):
        return []
    text = f"The person opted out ({source}) in a message that says more. Read it: they cannot be answered by message."
    return [turn.build_notification("opted_out_with_request", text, needs_human=True)]


def _apply_opt_in(turn: Turn, agent: Agent, source: str, *, should_reply: bool) -> PolicyResult:
    if _is_superseded_by(turn, Consent.WITHDRAWN):
        return PolicyResult("opt_out", "The person has opted out since they wrote this.")
    effects: list[Effect] = []
    if turn.person.consent is not Consent.GRANTED:
        effects += [turn.build_consent_change(Consent.GRANTED, source), turn.build_event("Opted In", how=source)]
    elif not _is_superseded_by(turn, Consent.GRANTED):
        # A repeated opt-in updates the timestamp, so that it overrides an earlier rejection that is reported late.
        effects.append(turn.build_consent_change(Consent.GRANTED, source, is_sms_only=turn.person.is_consent_sms_only))
    reply = agent.format_wording(agent.wording.opted_in) if should_reply else None
    return PolicyResult("opt_in", f"The person opted in: {source}.", reply=reply, effects=effects)


def _is_superseded_by(turn: Turn, consent: Consent) -> bool:
    """Return whether the person's stored choice is `consent`, and was made after the input of `turn`."""
    latest = turn.person.consent_changed
    return bool(latest and latest.consent is consent and latest.stamp > turn.input.stamp)
