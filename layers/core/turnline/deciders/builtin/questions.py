"""Finds the questions in a message that ask for a fact, and answers each from Knowledge or from agent.yaml."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from turnline.capabilities import business_facts
from turnline.capabilities.knowledge.capability import list_sources
from turnline.capabilities.knowledge.lookup import find_answer, find_background_hit, list_questions
from turnline.capabilities.knowledge.subject import find_pending_question, find_subject, needs_subject
from turnline.conversation.reply import Message
from turnline.deciders.builtin.bookings import asks_about_booking
from turnline.deciders.builtin.candidates import get_action_score, is_action, is_handoff
from turnline.deciders.builtin.scores import CERTAIN_SCORE, LIKELY_SCORE, PLAUSIBLE_SCORE, POSSIBLE_SCORE
from turnline.deciders.builtin.service_facts import (
    describe_lengths,
    describe_offered_services,
    describe_prices,
    describe_representative_service,
    is_provider_question,
)
from turnline.deciders.command_builders import Guess, build_reply, build_start_commands
from turnline.definition.agent import Agent
from turnline.definition.steps import Act, Confirm, Verify
from turnline.dialogue.commands import Clarify, Decision, Reply, UnansweredClause
from turnline.flows.context import TurnContext
from turnline.flows.flow import Flow, get_current_flow
from turnline.flows.value_types.base import parse_values
from turnline.flows.value_types.entities import EntityValue, TextValue
from turnline.language.analysis import Feature, MessageAnalysis, TextKind
from turnline.language.personal_details import is_bare_purpose_question, parse_detail_question
from turnline.language.retrieval_rules import ITEM_FACTS, FactType, Intent
from turnline.retrieval.answers import Answer

_OFF_TOPIC_SCORE = 0.8
_PARTIAL_OFF_TOPIC_SCORE = 0.4
_DESCRIBERS: dict[Intent, Callable[[Agent], str | None]] = {
    Intent.HOURS: business_facts.describe_hours,
    Intent.ADDRESS: business_facts.describe_address,
    Intent.SERVICES: business_facts.describe_services,
    Intent.STAFF: business_facts.describe_staff,
}


@dataclass(frozen=True)
class AnsweredQuestion:
    clause: MessageAnalysis
    replies: Sequence[Reply]
    sources: Sequence[str] = ()
    is_known: bool = True
    is_partial: bool = False


def answer_questions(context: TurnContext) -> list[AnsweredQuestion]:
    """Return the clauses that ask for a fact. One that asks for an action is left for the rest of the decider."""
    flow = get_current_flow(context)
    value_type = flow.current_value_type if flow and flow.has_open_question else None
    if flow and isinstance(value_type, TextValue) and value_type.get_kind(flow) is TextKind.MESSAGE:
        return []
    questions: list[AnsweredQuestion] = []
    unmarked_clauses = (each for each in context.message.clauses if _asks_purpose(flow, each))
    for clause in list_questions(context.message) or unmarked_clauses:
        if question := _answer_clause(context, flow, clause):
            earlier_text = "\n".join(reply.message.text for earlier in questions for reply in earlier.replies)
            replies = [reply for reply in question.replies if reply.message.text not in earlier_text]
            questions.append(replace(question, clause=clause, replies=replies))
    return questions


def answer_pending_question(context: TurnContext) -> Guess | None:
    """After "Which one do you mean?", answer the earlier question with the message as its subject."""
    message = context.message
    if not (text := find_pending_question(context)) or message.features & {Feature.QUESTION, Feature.REQUEST}:
        return None
    resumed = replace(context, turn=context.turn.evolve(quoted_text=message.text), message=context.analyze_value(text))
    if message.parse_time().found or _lacks_subject(resumed, resumed.message):
        return None
    questions = answer_questions(resumed)
    return build_answer_decision(resumed, questions) if all(each.is_known for each in questions) else None


def answer_question(context: TurnContext, question: MessageAnalysis) -> AnsweredQuestion | None:
    """Return the answer from Knowledge or agent.yaml. Its facts about a location, person or price come first."""
    ranking = context.rank_message(question)
    detail_question = parse_detail_question(question.text)
    if text := (not detail_question and _describe_named_entity(context, question)) or describe_prices(
        context, question
    ):
        return AnsweredQuestion(question, [Reply(message=Message(text=text))])
    is_question = Feature.QUESTION in question.features or not context.dialogue.flows
    answer = find_answer(context, question)
    is_answered = answer and not answer.is_partial and Feature.ELLIPSIS not in question.features
    if not is_answered and (text := describe_lengths(context, question)):
        return AnsweredQuestion(question, [Reply(message=Message(text=text))])
    has_prose_answer = answer and not answer.is_partial and not answer.hits[0].passage.cells
    has_item_row = answer and answer.hits[0].title_coverage == 1 and not question.provider_question_item
    if not has_prose_answer and not has_item_row and (text := describe_offered_services(context, question)):
        return AnsweredQuestion(question, [Reply(message=Message(text=text))])
    is_about_business = is_question and not context.index.passages.parse_query(question.search_text).possessed_phrases
    if is_about_business and (not answer or answer.is_partial):
        for intent in () if detail_question else _DESCRIBERS:
            if _asks_for_fact(context, question, intent) and (general := _answer_intent(context, intent)):
                return AnsweredQuestion(question, general.replies, general.sources)
    min_score = (
        _PARTIAL_OFF_TOPIC_SCORE if answer and answer.is_partial and not context.dialogue.flows else _OFF_TOPIC_SCORE
    )
    is_off_topic = ranking.get_intent_score(Intent.OUT_OF_SCOPE) >= min_score
    if not answer or (is_off_topic and not answer.is_strong):
        return None
    prefix = f"{context.format_line(context.agent.wording.partial_answer)} " if answer.is_partial else ""
    reply = Reply(message=Message(text=prefix + answer.text))
    return AnsweredQuestion(question, [reply], list_sources(answer.hits), is_partial=answer.is_partial)


def list_unanswered_clauses(questions: Sequence[AnsweredQuestion]) -> tuple[UnansweredClause, ...]:
    return tuple(
        UnansweredClause(question.clause, "partial" if question.is_partial else "unknown")
        for question in questions
        if question.is_partial or not question.is_known
    )


def build_answer_decision(context: TurnContext, questions: Sequence[AnsweredQuestion]) -> Guess | None:
    """Return the decision for a message that holds nothing but `questions`."""
    if not questions:
        return None
    agent, replies = context.agent, [reply for question in questions for reply in question.replies]
    unanswered = list_unanswered_clauses(questions)
    if not any(question.is_known for question in questions):
        return Decision((Clarify(cause="unknown"),), "Nothing answers the question.", unanswered=unanswered)
    ranked = (agent.playbooks.get(each.playbook_id or "") for each in context.rank_message().candidates)
    playbook = next((each for each in ranked if each and not each.flow and each.id != agent.home), None)
    playbook = playbook or agent.playbooks[agent.home]
    sources = tuple(source for question in questions for source in question.sources)
    reason = (
        "Knowledge has a passage that fits the question." if sources else "The agent's settings answer the question."
    )
    start_commands = build_start_commands(context, playbook)
    return Decision((*replies, *start_commands), reason, playbook.id, sources, unanswered=unanswered)


def _answer_clause(context: TurnContext, flow: Flow | None, clause: MessageAnalysis) -> AnsweredQuestion | None:
    """Return None if `clause` asks for an action, or if the rest of the decider may make more of it."""
    if _asks_purpose(flow, clause):
        if flow and flow.has_open_question:
            return AnsweredQuestion(clause, [build_reply(context, context.agent.wording.why_we_ask)])
        return _answer_data_question(context, clause)
    is_fact_question = Feature.FACT_QUESTION in clause.features or is_provider_question(context, clause)
    if Feature.HUMAN_REQUEST in clause.features or (not is_fact_question and _asks_for_action(context, flow, clause)):
        return None
    if (detail_question := parse_detail_question(clause.text)) and detail_question.asks_about_data:
        return _answer_data_question(context, clause)
    if _asks_about_non_attendance(context, clause):
        return _answer_non_attendance(context, clause)
    answered = answer_question(context, clause)
    if is_fact_question and (not answered or answered.is_partial) and _matches_lookup_flow(context, clause):
        return None
    if answered and is_fact_question:
        return answered
    if answered and not (answered.is_partial and is_action(context, context.rank_message(clause).best)):
        return _add_background(context, answered)
    is_for_knowledge = is_fact_question and context.agent.capabilities.knowledge
    if get_action_score(context, clause) >= LIKELY_SCORE and not is_for_knowledge:
        return None
    return _answer_with_other_clauses(context, clause) or _report_unknown(context, flow, clause)


def _matches_lookup_flow(context: TurnContext, clause: MessageAnalysis) -> bool:
    """Return whether `clause` certainly matches the examples of a Flow that calls an integration and writes nothing."""
    best = context.rank_message(clause).best
    if not best.playbook_id or best.intent or best.score < CERTAIN_SCORE:
        return False
    steps = context.playbooks[best.playbook_id].flow
    calls_integration = any(isinstance(step, Act) and step.act.startswith("integrations.") for step in steps)
    return calls_integration and not any(isinstance(step, Confirm) for step in steps)


def _asks_purpose(flow: Flow | None, clause: MessageAnalysis) -> bool:
    """Return whether `clause` asks why a detail is needed. A bare "why?" does so only if one was requested."""
    if (detail_question := parse_detail_question(clause.text)) and detail_question.asks_purpose:
        return True
    if not flow or not flow.has_open_question:
        return False
    is_detail_step = isinstance(flow.current_value_type, EntityValue) or isinstance(flow.step, Verify)
    return is_detail_step and is_bare_purpose_question(clause.text)


def _answer_data_question(context: TurnContext, clause: MessageAnalysis) -> AnsweredQuestion:
    return _quote_answer(context, clause, find_answer(context, clause))


def _quote_answer(context: TurnContext, clause: MessageAnalysis, answer: Answer | None) -> AnsweredQuestion:
    if answer:
        return AnsweredQuestion(clause, [Reply(message=Message(text=answer.text))], list_sources(answer.hits))
    return AnsweredQuestion(clause, [build_reply(context, context.agent.wording.dont_know)], is_known=False)


def _asks_about_non_attendance(context: TurnContext, clause: MessageAnalysis) -> bool:
    """Return whether `clause` is "what if I can't come", or a bare "is there a fee?" beside it."""
    if not context.agent.capabilities.scheduling or Feature.NON_ATTENDANCE not in context.message.features:
        return False
    is_bare = not context.index.passages.parse_query(clause.search_text).terms
    return Feature.NON_ATTENDANCE in clause.features or (is_bare and Feature.FACT_QUESTION in clause.features)


def _answer_non_attendance(context: TurnContext, clause: MessageAnalysis) -> AnsweredQuestion:
    """The price of the current subject would be the wrong fact, so the fallback is a search for cancelling."""
    has_terms = context.index.passages.parse_query(clause.search_text).terms
    answer = find_answer(context, clause) if has_terms else None
    if not answer or answer.is_partial or answer.hits[0].passage.cells:
        answer = find_answer(context, context.analyze_value(context.routing_rules.list_examples(Intent.CANCEL)[0]))
    return _quote_answer(context, clause, answer)


def _asks_for_action(context: TurnContext, flow: Flow | None, clause: MessageAnalysis) -> bool:
    if flow and _gives_value(flow, clause):
        return True
    is_about_booking = Feature.BOOKING_REQUEST in clause.features or asks_about_booking(context, clause)
    if (context.agent.capabilities.scheduling and is_about_booking) or clause.parse_time().sure:
        return True
    if Feature.ELLIPSIS in clause.features and not clause.parse_time().found:
        return False
    best, action_score = context.rank_message(clause).best, get_action_score(context, clause)
    if Feature.REQUEST in clause.features and action_score >= POSSIBLE_SCORE:
        whole = context.rank_message().best
        if whole.score >= CERTAIN_SCORE and is_action(context, whole):
            return True
    if best.playbook_id and is_handoff(context, best):  # Knowledge is tried before staff.
        return action_score >= CERTAIN_SCORE
    names_something = bool(context.index.passages.parse_query(clause.search_text).terms)
    is_request = Feature.REQUEST in clause.features or clause.parse_time().found
    is_request |= best.intent is Intent.BOOK and not names_something
    return action_score >= (LIKELY_SCORE if is_request else CERTAIN_SCORE)


def _answer_with_other_clauses(context: TurnContext, clause: MessageAnalysis) -> AnsweredQuestion | None:
    """The rest of the message may say what the question is about: "my skin is red, is that normal?"."""
    message = context.message
    refers_back = Feature.REFERS_BACK in clause.features and Feature.FACT_QUESTION not in clause.features
    if len(message.clauses) == 1 or not (refers_back or Feature.CONDITION in message.features):
        return None
    answered = answer_question(context, message)
    return answered and replace(answered, clause=clause)


def _report_unknown(context: TurnContext, flow: Flow | None, clause: MessageAnalysis) -> AnsweredQuestion | None:
    has_knowledge, wording = context.agent.capabilities.knowledge, context.agent.wording
    is_fact_question = Feature.FACT_QUESTION in clause.features
    if has_knowledge and is_fact_question and _lacks_subject(context, clause):
        return AnsweredQuestion(clause, [build_reply(context, wording.which_subject)])
    # Searching the whole message instead would answer "I had a facial. Do you sell pizza?" with the facial.
    is_item_question = bool(context.index.passages.parse_query(clause.search_text).fact_types & ITEM_FACTS)
    is_for_knowledge = is_fact_question or (is_item_question and len(context.message.clauses) > 1)
    if flow or (has_knowledge and is_for_knowledge):
        return AnsweredQuestion(clause, [build_reply(context, wording.dont_know)], is_known=False)
    return None


def _add_background(context: TurnContext, answered: AnsweredQuestion) -> AnsweredQuestion:
    statements = (each for each in context.message.clauses if not each.features & {Feature.QUESTION, Feature.REQUEST})
    for statement in statements if answered.sources and not context.dialogue.flows else ():
        hit = find_background_hit(context, statement, answered.clause)
        if hit and hit.passage.source not in answered.sources:
            replies = [*answered.replies, Reply(message=Message(text=hit.passage.text))]
            return replace(answered, replies=replies, sources=[*answered.sources, hit.passage.source])
    return answered


def _gives_value(flow: Flow, clause: MessageAnalysis) -> bool:
    """Return whether a question such as "is Friday free?" or "can it be with Sam?" is really a value for `flow`."""
    values = parse_values(flow, clause, is_answer=False)
    is_change = bool(clause.features & {Feature.REQUEST, Feature.CORRECTION, Feature.ELLIPSIS})
    if "time" in values:
        ranking = flow.context.rank_message(clause)
        is_about_times = ranking.get_intent_score(Intent.BOOK, Intent.MOVE, Intent.LIST) >= PLAUSIBLE_SCORE
        is_request = is_change or is_about_times or values["time"].sure or not clause.unread_words
        is_request &= ranking.get_intent_score(Intent.QUESTION) < LIKELY_SCORE or values["time"].sure
        return is_request and ranking.get_intent_score(Intent.STAFF, Intent.HOURS) < CERTAIN_SCORE
    return bool(values) and (is_change or any(parsed.sure for parsed in values.values()))


def _lacks_subject(context: TurnContext, question: MessageAnalysis) -> bool:
    has_terms = bool(context.index.passages.parse_query(question.search_text).terms)
    return not has_terms and needs_subject(context, question) and not find_subject(context, question)


def _describe_named_entity(context: TurnContext, question: MessageAnalysis) -> str | None:
    agent, ranking = context.agent, context.rank_message(question)
    fact_types = context.index.passages.parse_query(question.search_text).fact_types
    locations = {name: each.name for each in agent.locations for name in (each.name, *each.also)}
    if location := question.match_option(locations):
        if FactType.HOURS in fact_types or ranking.get_intent_score(Intent.HOURS) >= LIKELY_SCORE:
            return business_facts.describe_hours(agent, location.value)
        if FactType.ADDRESS in fact_types or ranking.get_intent_score(Intent.ADDRESS) >= LIKELY_SCORE:
            return business_facts.describe_address(agent, location.value)
    if text := describe_representative_service(context, question):
        return text
    representative = question.parse_time().representative
    if representative and ranking.get_intent_score(Intent.STAFF, Intent.HOURS) >= PLAUSIBLE_SCORE:
        return business_facts.describe_staff(agent, representative)
    return None


def _asks_for_fact(context: TurnContext, question: MessageAnalysis, intent: Intent) -> bool:
    """Return whether `question` is likely to have `intent`.

    The owner's examples for a Playbook without a Flow, such as "When are you open?", take the score of the general
    intent that they resemble. If they rank first, `intent` is compared with the other general intents only.
    """
    ranking = context.rank_message(question)
    playbook = context.agent.playbooks.get(ranking.best.playbook_id or "")
    matches_own_example = playbook and not playbook.flow and not ranking.best.intent
    total_score = sum(ranking.intent_scores.values()) if matches_own_example else 1
    return ranking.get_intent_score(intent) >= LIKELY_SCORE * total_score > 0


def _answer_intent(context: TurnContext, intent: Intent) -> AnsweredQuestion | None:
    """Answer the plainest question of `intent`, which is its first example."""
    question = context.analyze_value(context.routing_rules.list_examples(intent)[0])
    if (answer := find_answer(context, question)) and not answer.is_partial:
        return AnsweredQuestion(question, [Reply(message=Message(text=answer.text))], list_sources(answer.hits))
    text = _DESCRIBERS[intent](context.agent)
    return AnsweredQuestion(question, [Reply(message=Message(text=text))]) if text else None
