"""Keeps an invitation, such as "Reply YES to book", open while the person asks about something else."""

from turnline.flows.context import ExecutionContext
from turnline.language.analysis import Feature


def keeps_invitation_open(context: ExecutionContext) -> bool:
    """Return whether the turn was an aside, whose reply asks nothing else that a yes could answer."""
    message, turn = context.message, context.turn
    is_aside = (
        Feature.QUESTION in message.features
        or message.control in ("thanks", "greeting", "wait")
        or message.parse_confirmation().answer == "yes"
    )
    is_declined = message.clauses[0].parse_confirmation().answer == "no" or Feature.ABANDONMENT in message.features
    if not is_aside or is_declined or turn.trace.flow_steps or turn.changes_owner:
        return False
    wording = context.agent.wording
    text = "\n".join(each.text for each in turn.reply).replace(context.format_line(wording.what_next), "")
    return "?" not in text and context.format_line(wording.offer_human) not in text
