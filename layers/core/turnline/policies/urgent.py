"""The Policy for urgent phrases, which runs before any model call."""

from collections.abc import Sequence
from datetime import timedelta

from turnline.capabilities.handoff import build_waiting_effects
from turnline.conversation.turn import Turn
from turnline.definition.agent import Agent
from turnline.flows.fields import analyze_person_text
from turnline.language.analysis import MessageAnalysis
from turnline.policies.consent import find_consent_request
from turnline.policies.loops import detect_loop
from turnline.policies.results import PolicyResult

_MAX_SPLIT_INTERVAL = timedelta(minutes=1)
_MAX_CONTINUATION_WORDS = 8


def check_urgent_phrases(turn: Turn, agent: Agent, message: MessageAnalysis) -> PolicyResult | None:
    """Notify staff of an urgent phrase, and unless a consent Policy applies, reply and start a handoff."""
    rule = agent.policies.urgent
    if not rule or not message.text:
        return None
    phrase = next(filter(message.contains_phrase, rule.phrases), None)
    if not phrase and not message.is_tapback:
        phrase = _find_split_phrase(turn, agent, rule.phrases)
    is_looping_repeat = (
        phrase
        and detect_loop(turn)
        and turn.loop_guard_state
        and turn.loop_guard_state.heard[-1] in turn.loop_guard_state.heard[:-1]
    )
    if not phrase or is_looping_repeat:
        return None
    text = f'The person\'s message has the urgent phrase "{phrase}".'
    notification = turn.build_notification("urgent", text, needs_human=True)
    reason = f'The message has the phrase "{phrase}".'
    if turn.is_opted_out or find_consent_request(turn, agent, message):
        return PolicyResult("urgent", reason, stops=False, effects=[notification])
    is_waiting = turn.snapshot.handoff and turn.snapshot.handoff.waiting  # Its escalation timers must not restart.
    effects = [notification] if is_waiting else build_waiting_effects(turn, agent, text, "urgent")
    return PolicyResult("urgent", reason, reply=agent.format_wording(rule.reply), effects=effects)


def _find_split_phrase(turn: Turn, agent: Agent, phrases: Sequence[str]) -> str | None:
    """Return a phrase that begins in the person's previous message and ends in this one: "I smell", "gas"."""
    previous = turn.snapshot.last_inbound_message
    if turn.input.deferred or not previous or not previous.at or turn.now - previous.at > _MAX_SPLIT_INTERVAL:
        return None
    if not previous.text[-1:].isalpha() or len(turn.input.text.split()) > _MAX_CONTINUATION_WORDS:
        return None
    joined = analyze_person_text(turn, agent, f"{previous.text} {turn.input.text}")
    if not (phrase := next(filter(joined.contains_phrase, phrases), None)):
        return None
    earlier = analyze_person_text(turn, agent, previous.text)
    return None if earlier.is_tapback or earlier.contains_phrase(phrase) else phrase
