"""Knowledge's declaration: its action, and the passages that it adds to the reading."""

from collections.abc import Sequence

from turnline.capabilities.capability import Action, ActionCall, Capability, CapabilityFacts
from turnline.capabilities.knowledge.lookup import find_answer, find_related_hits
from turnline.flows.actions import ActionResult
from turnline.flows.context import TurnContext
from turnline.language.retrieval_rules import INFORMATION_INTENTS
from turnline.retrieval.hits import SearchHit

NO_RESULTS = "Nothing fits."


def format_hits(hits: Sequence[SearchHit]) -> str:
    passages = (hit.passage for hit in hits)
    texts = (each.text if each.title in each.text else f"{each.title}: {each.text}" for each in passages)
    return "\n".join(texts) or NO_RESULTS


def list_sources(hits: Sequence[SearchHit]) -> list[str]:
    return list(dict.fromkeys(hit.passage.source for hit in hits))


def _run_search(call: ActionCall) -> ActionResult:
    query = call.context.analyze_value(call.inputs["query"])
    if call.run is None:
        hits = find_related_hits(call.context, query)
        return ActionResult(format_hits(hits), sources=list_sources(hits))
    # A Flow quotes the result with no model to judge it.
    if not (answer := find_answer(call.context, query)) or answer.is_partial:
        return ActionResult(NO_RESULTS)
    return ActionResult(format_hits(answer.hits), {"answer": answer.text}, sources=list_sources(answer.hits))


def _get_facts(context: TurnContext) -> CapabilityFacts:
    hits = find_related_hits(context, context.message)
    return CapabilityFacts(format_hits(hits), sources=list_sources(hits))


KNOWLEDGE = Capability(
    "Knowledge",
    is_used=lambda agent: agent.capabilities.knowledge,
    list_actions=lambda agent: [Action("knowledge.search", "look further", _run_search, ("query",), is_lookup=True)],
    instructions="The likeliest passages. If none answers, say that you don't know.",
    get_facts=_get_facts,
    intents=dict.fromkeys(INFORMATION_INTENTS),
)
