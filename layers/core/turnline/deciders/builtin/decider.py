"""Answers a message's questions, and then decides on the rest of it."""

from dataclasses import replace

from turnline.capabilities.scheduling.reminders import get_change_playbook
from turnline.deciders.builtin.bookings import guess_about_booking
from turnline.deciders.builtin.candidates import is_action
from turnline.deciders.builtin.fallback import guess_from_topic
from turnline.deciders.builtin.flow_replies import guess_within_flow
from turnline.deciders.builtin.lateness import guess_lateness
from turnline.deciders.builtin.notes import find_notes, has_unread_remark
from turnline.deciders.builtin.offers import add_offer
from turnline.deciders.builtin.questions import (
    AnsweredQuestion,
    answer_pending_question,
    answer_questions,
    build_answer_decision,
    list_unanswered_clauses,
)
from turnline.deciders.builtin.requests import guess_emergency, guess_request, guess_visit_request
from turnline.deciders.builtin.scores import CERTAIN_SCORE, POSSIBLE_SCORE, RIVAL_SCORE
from turnline.deciders.builtin.staff import guess_complaint, guess_human_request
from turnline.deciders.command_builders import Guess, build_reply, decide_to_open, decide_to_start
from turnline.deciders.reminder_replies import parse_reminder_replies
from turnline.dialogue import commands
from turnline.dialogue.commands import Decision
from turnline.flows.context import TurnContext
from turnline.flows.flow import Flow, get_current_flow, get_playbook_flow
from turnline.language.analysis import Completeness, Feature
from turnline.language.retrieval_rules import Intent

NAME = "builtin"


def decide_heuristically(context: TurnContext) -> Guess:
    if Feature.EXPLICIT_DANGER in context.message.features and (guess := guess_emergency(context)):
        return guess
    if Feature.ABOUT_AGENT in context.message.features and (guess := _guess_about_agent(context)):
        return guess
    if context.agent.waitlist:
        from turnline.deciders.builtin.waitlist import guess_about_waitlist

        if guess := guess_about_waitlist(context):
            return guess
    if _may_be_opt_out(context):
        return Decision((commands.SuspectOptOut(),), "The message may ask for no more messages.")
    if guess := answer_pending_question(context):
        return guess
    questions = answer_questions(context)
    ignored_features = {Feature.DISCLAIMER, Feature.CONDITION} if questions else set()
    conditions = [each for each in context.message.clauses if each.features & ignored_features]
    remainder = context.message.remove_clauses([*conditions, *(question.clause for question in questions)])
    guess = _guess_action(replace(context, message=remainder), questions) if remainder.text else None
    if guess:
        replies = [reply for question in questions for reply in question.replies]
        sources = tuple(source for question in questions for source in question.sources)
        unanswered = (*list_unanswered_clauses(questions), *guess.unanswered)
        return replace(guess, commands=(*replies, *guess.commands), sources=sources, unanswered=unanswered)
    answer = build_answer_decision(context, questions)
    return add_offer(context, answer) if answer else guess_from_topic(context)


def _may_be_opt_out(context: TurnContext) -> bool:
    """The Policy reads most requests. One in other words is not applied, but it pauses outreach and tells staff."""
    message = context.message
    is_about_contact = message.features & {Feature.MENTIONS_MESSAGES, Feature.MENTIONS_CONTACT_DETAILS}
    is_truncated = message.completeness is Completeness.DANGLING  # "Stop sending me the" lacks its object.
    if not (is_about_contact or is_truncated) or context.turn.route.channel == "web" or message.parse_time().found:
        return False
    return context.rank_message().get_intent_score(Intent.OPT_OUT) >= (RIVAL_SCORE if is_truncated else CERTAIN_SCORE)


def _guess_about_agent(context: TurnContext) -> Guess | None:
    """Introduce the agent, and serve any request in the rest of the message. An owner's Flow for it comes first."""
    message, home = context.message, context.playbooks[context.agent.home]
    remainder = message.remove_clauses([each for each in message.clauses if Feature.ABOUT_AGENT in each.features])
    if remainder is not message and remainder.unread_words:
        guess = decide_heuristically(replace(context, message=remainder))
        if guess.playbook:
            return replace(
                guess, commands=(build_reply(context, home.says or context.agent.wording.greeting), *guess.commands)
            )
    best = context.rank_message().best
    if best.score >= CERTAIN_SCORE and best.intent is None and is_action(context, best):
        return None
    return decide_to_start(context, home, "The person asks about the agent itself.")


def _guess_action(context: TurnContext, questions: list[AnsweredQuestion]) -> Guess | None:
    if (
        guess := guess_human_request(context)
        or guess_complaint(context)
        or guess_lateness(context)
        or guess_visit_request(context)
        or _guess_reminder_reply(context)
    ):
        return guess
    flow, question = get_current_flow(context), context.dialogue.question
    if flow and not (question and question.invitation):
        return _guess_with_notes(flow, is_beside_question=bool(questions))
    return _guess_outside_flow(context, is_beside_question=bool(questions))


def _guess_with_notes(flow: Flow, *, is_beside_question: bool) -> Guess | None:
    """Pass any note on to staff, and decide on the rest of the message."""
    guess = guess_within_flow(flow, is_beside_question=is_beside_question)
    leaves_flow = guess and (guess.playbook != flow.run.playbook or commands.AbandonFlow() in guess.commands)
    if leaves_flow:
        return guess
    if not (notes := find_notes(flow.context)):
        return (
            _add_note(flow.context, guess, needs_human=False)
            if guess and has_unread_remark(flow, is_answer=True)
            else guess
        )
    context = replace(flow.context, message=flow.context.message.remove_clauses(notes))
    rest_guess = guess_within_flow(Flow(context, flow.run), is_beside_question=False) if context.message.text else None
    if guess and not rest_guess and any(isinstance(each, commands.SetValue) for each in guess.commands):
        return guess  # The supposed note is a part of the answer.
    guess = rest_guess or Decision((commands.RepeatQuestion(),), "The message is a note for staff.", flow.run.playbook)
    return _add_note(flow.context, guess)


def _guess_outside_flow(context: TurnContext, *, is_beside_question: bool) -> Guess | None:
    """A note counts beside a request to book, or alone from someone who has a booking."""
    if guess := guess_about_booking(context) or guess_request(context, is_beside_question=is_beside_question):
        playbook = context.playbooks.get(guess.playbook or "")
        if not playbook or not playbook.has_action("scheduling.book") or len(context.message.clauses) < 2:
            return guess
        if find_notes(context):
            return _add_note(context, guess)
        has_remark = has_unread_remark(get_playbook_flow(context, playbook), is_answer=False)
        return _add_note(context, guess, needs_human=False) if has_remark else guess
    if is_beside_question or not context.turn.upcoming_bookings or context.message.parse_time().found:
        return None
    if context.rank_message().get_intent_score(Intent.MOVE, Intent.CANCEL) >= POSSIBLE_SCORE or not find_notes(context):
        return None
    return _add_note(context, Decision((), "The message is a note for staff."))


def _add_note(context: TurnContext, guess: Guess, *, needs_human: bool = True) -> Guess:
    note = commands.NotifyStaff(text=context.message.text, needs_human=needs_human)
    return replace(guess, commands=(note, *guess.commands))


def _guess_reminder_reply(context: TurnContext) -> Guess | None:
    features, question = context.message.features, context.dialogue.question
    is_reminder_open = bool(question and question.bookings)
    answers = {reply.answer.answer for reply in parse_reminder_replies(context)}
    is_statement_or_request = Feature.QUESTION not in features or Feature.REQUEST in features
    wants_change = "no" in answers or ("change" in answers and is_statement_or_request)
    if wants_change and is_reminder_open and (playbook := get_change_playbook(context.agent)):
        return guess_about_booking(context) or decide_to_open(
            context, playbook, "The person seems unable to keep the booking that they were reminded of."
        )
    if answers != {"yes"} or Feature.QUESTION in features:
        return None
    reason = "The message may be a yes to the reminder."
    if is_reminder_open:
        return Decision((commands.RepeatReminder(),), reason)
    return decide_to_start(context, context.playbooks[context.active_playbook_id], reason)
