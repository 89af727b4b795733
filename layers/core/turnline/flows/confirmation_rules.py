"""When typed text answers a question. A tap names its question, so it needs none of these rules."""

from datetime import timedelta

from turnline.conversation.confirmation import ConfirmationStrength
from turnline.conversation.inputs import Text
from turnline.conversation.snapshot import Question
from turnline.conversation.turn import Turn

MAX_ANSWER_DELAY = timedelta(days=1)
"""An "ok" that comes later than this may be about anything."""


def get_required_strength(turn: Turn, *, is_repeat: bool) -> ConfirmationStrength:
    """Return how explicit a yes must be for a question that follows the reply of `turn` so far."""
    if any(message.by == "agent" and "?" in message.text for message in turn.reply):
        return ConfirmationStrength.NAMED  # A bare yes may answer "Would you rather keep it?".
    # A model's pleasantry is no digression, unless it answers a question.
    follows_digression = any(message.by != "agent" or "?" in turn.text for message in turn.reply)
    return ConfirmationStrength.PLAIN if is_repeat or follows_digression else ConfirmationStrength.MILD


def is_written_after(turn: Turn, question: Question) -> bool:
    """Return whether the person could have seen `question` when they wrote the message of `turn`."""
    seen_sequence = turn.input.seen_sequence
    if seen_sequence is not None and seen_sequence < (question.web_sequence or 0):
        return False
    return turn.is_question_seen and question.stamp is not None and turn.written_stamp > question.stamp


def may_answer_confirmation(turn: Turn, question: Question, strength: ConfirmationStrength) -> bool:
    """Return whether a typed yes or no of that `strength` answers the confirm step that asked `question`."""
    is_current = not question.talked_over and turn.now - question.at < MAX_ANSWER_DELAY
    is_typed = isinstance(turn.input.content, Text)
    return is_current and is_typed and is_written_after(turn, question) and strength >= question.needs
