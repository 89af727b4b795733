"""The Policy that defers the reply to an unfinished message, so that a burst is answered once."""

from collections.abc import Sequence
from datetime import timedelta

from turnline.conversation.bursts import Burst, Fragment
from turnline.conversation.effects import ChangeBurst
from turnline.conversation.inputs import MAX_TEXT_LENGTH, Text
from turnline.conversation.outbox import Timer
from turnline.conversation.turn import Turn
from turnline.definition.agent import Agent
from turnline.flows.fields import analyze_person_text
from turnline.language.analysis import Completeness, Feature, MessageAnalysis
from turnline.policies.consent import find_consent_request
from turnline.policies.results import PolicyResult

MAX_FRAGMENTS = 6
"""A burst with this many deferred messages is answered, whatever follows."""
MAX_FRAGMENT_LENGTH = 500
BURST_LIFETIME = timedelta(minutes=10)
"""After the person has been asked to go on, their next message completes the burst only within this time."""


def join_burst(turn: Turn, agent: Agent, message: MessageAnalysis) -> Turn:
    """Return `turn` with the text of the burst that it continues. `message` is the analysis of its own text alone."""
    burst = turn.snapshot.burst
    if not burst or not isinstance(turn.input.content, Text) or message.is_tapback:
        return turn
    if not message.text.strip() or find_consent_request(turn, agent, message):
        return turn
    if _is_expired(turn, burst):
        return turn.evolve(burst_text=turn.input.text)
    texts = [*(each.text for each in burst.fragments), *([] if turn.input.burst_due else [turn.input.text])]
    if turn.input.is_edit:
        edited = turn.edited_message.editable if turn.edited_message else None
        if not edited or all(each.stamp != edited.stamp for each in burst.fragments):
            return turn
        texts = [turn.input.text if each.stamp == edited.stamp else each.text for each in burst.fragments]
    joined = turn.evolve(burst_text=_join_texts(turn, agent, texts)[-MAX_TEXT_LENGTH:])
    sequences = ", ".join(str(each.sequence) for each in burst.fragments)
    if turn.input.burst_due:
        return joined.add_fired_policy("burst", "before", f"Nothing followed, so turn {sequences} is answered now.")
    return joined.add_fired_policy("burst", "before", f"The message is read together with turn {sequences}.")


def check_burst(turn: Turn, agent: Agent, message: MessageAnalysis) -> PolicyResult | None:
    content, burst = turn.input.content, turn.snapshot.burst
    if turn.input.burst_due and burst:
        return _build_continuation_prompt(agent, burst) if _is_empty_fragment(message) else None
    if (
        not isinstance(content, Text)
        or not agent.policies.burst_wait
        or not (reason := _find_wait_reason(turn, message))
    ):
        return None
    earlier = burst.fragments if burst and not _is_expired(turn, burst) else ()
    if len(earlier) >= MAX_FRAGMENTS or content.attachments or len(content.text) > MAX_FRAGMENT_LENGTH:
        return None
    due = turn.now + agent.policies.burst_wait
    fragment = Fragment(text=content.text, stamp=turn.input.stamp, sequence=turn.snapshot.sequence + 1)
    started_at = burst.started_at if burst and earlier else turn.now
    updated = Burst(fragments=(*earlier, fragment), started_at=started_at, due=due)
    timer = Timer(due=due, input=turn.input.defer_until(due).model_copy(update={"burst_due": due}))
    return PolicyResult(
        "burst", f"{reason}, so the next turn answers both.", effects=[ChangeBurst(burst=updated), timer]
    )


def _is_expired(turn: Turn, burst: Burst) -> bool:
    return not burst.is_pending and turn.now - burst.started_at > BURST_LIFETIME


def _find_wait_reason(turn: Turn, message: MessageAnalysis) -> str | None:
    if turn.input.deferred or turn.input.is_edit or message.is_tapback or not turn.input.text.strip():
        return None
    if message.completeness is not Completeness.WHOLE:
        return "The message is unfinished"
    if turn.referenced_text is not None:  # The next message may be about something else.
        return None
    # A message that may answer a question is handled alone, so that what follows cannot turn a yes into a doubt.
    dialogue = turn.snapshot.dialogue
    may_be_answer = dialogue.flows or (
        dialogue.question and (dialogue.question.accepts_yes or not message.unread_words)
    )
    return "Another message is queued behind it" if turn.input.has_successor and not may_be_answer else None


def _build_continuation_prompt(agent: Agent, burst: Burst) -> PolicyResult:
    """Keep `burst` for a late continuation. A decider would answer "how much is" for an earlier subject."""
    effect = ChangeBurst(burst=burst.model_copy(update={"due": None}))
    reply = agent.format_wording(agent.wording.go_on)
    return PolicyResult("burst", "The message says too little to answer.", reply=reply, effects=[effect])


def _is_empty_fragment(message: MessageAnalysis) -> bool:
    if message.completeness is Completeness.PREAMBLE:
        return True
    has_content = message.unread_words or message.introduced_name or message.parse_time().found
    return message.completeness is Completeness.DANGLING and not has_content


def _join_texts(turn: Turn, agent: Agent, texts: Sequence[str]) -> str:
    """Join a sentence's parts with a space and whole sentences with a full stop. An empty opening is left out."""

    def analyze(text: str) -> MessageAnalysis:
        return analyze_person_text(turn, agent, text)

    sentences: list[str] = []
    for text in texts:
        previous = analyze(sentences[-1]) if sentences else None
        if not previous or previous.completeness is Completeness.WHOLE:
            sentences.append(text)
        elif _is_superseded(turn, previous, analyze(text.rstrip("? "))):
            sentences[-1] = text
        else:
            sentences[-1] = f"{sentences[-1].rstrip('.… ')} {text}"
    ended = (each if each.rstrip().endswith(tuple(".!?")) else f"{each}." for each in sentences[:-1])
    return " ".join([*ended, sentences[-1]])


def _is_superseded(turn: Turn, fragment: MessageAnalysis, following: MessageAnalysis) -> bool:
    """Return whether `following` starts afresh after a `fragment` that said nothing: "can I", "what are your hours"."""
    if fragment.completeness is Completeness.PREAMBLE:
        return True
    question = turn.snapshot.dialogue.question
    if question and question.accepts_yes and following.parse_confirmation().answer == "yes":
        return False  # The fragment may have been a condition: "yes but", "ok".
    is_sentence = following.features & {Feature.QUESTION, Feature.REQUEST, Feature.HUMAN_REQUEST} or following.control
    is_standalone = is_sentence or (following.parse_confirmation().sure and not following.parse_time().found)
    return bool(is_standalone) and _is_empty_fragment(fragment) and Feature.NEGATION not in fragment.features
