"""Answers a request for another language. Stage 2 has already changed the person's language."""

from turnline.conversation.reply import Message
from turnline.deciders.command_builders import Guess, build_reply
from turnline.definition.placeholders import fill_placeholders
from turnline.dialogue.commands import Decision, RepeatQuestion, Reply
from turnline.flows.context import TurnContext
from turnline.flows.flow import Flow
from turnline.language.analysis import MessageAnalysis
from turnline.language.pack import get_language_pack
from turnline.language.selection import find_language_code


def remove_language_request(message: MessageAnalysis) -> MessageAnalysis:
    """Return `message` without its request for a language, if it says anything else."""
    requests = [clause for clause in message.clauses if _is_request(clause)]
    has_more = any(clause not in requests and not clause.control for clause in message.clauses)
    return message.remove_clauses(requests) if requests and has_more else message


def match_language_request(context: TurnContext, flow: Flow | None) -> Guess | None:
    agent, language = context.agent, context.turn.language
    if not language or not any(map(_is_request, context.message.clauses)):
        return None
    if language == agent.language:
        reply = build_reply(context, agent.wording.language_changed)
        return Decision((reply, RepeatQuestion()), "The person asked for a language.")
    # This is said in the person's language, and so with nothing after it.
    pack = get_language_pack(language)
    line = pack.default_texts.get("wording.language_unavailable", type(agent.wording)().language_unavailable)
    text = fill_placeholders(line, {"language": pack.describe_language(agent.language)})
    return Decision((Reply(message=Message(text=text)),), "The agent does not list the language that was asked for.")


def _is_request(clause: MessageAnalysis) -> bool:
    return bool(clause.language_request and find_language_code(clause.language_request.name))
