"""Stage 3: assemble what the agent reads. Likely facts are fetched now, so that one model call usually suffices."""

from dataclasses import dataclass

from turnline.capabilities.registry import list_capabilities
from turnline.capabilities.scheduling.fields import list_proposed_slots
from turnline.conversation.turn import ReplyEvidence
from turnline.deciders import reading_sections as sections
from turnline.deciders.generic import build_generic_reading
from turnline.deciders.reading import SEARCH_ACTION, Reading, ReadingSection
from turnline.flows.context import TurnContext

_CAPABILITY_BUDGET = 2200
_SEARCH_RESULT_BUDGET = 1200
_MIN_PLAYBOOK_SCORE = 0.05


@dataclass(frozen=True)
class AssembledReading:
    reading: Reading
    evidence: ReplyEvidence
    """The times and bookings in the reading, which a model's reply may mention."""
    sources: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


def assemble_reading(context: TurnContext) -> AssembledReading:
    agent, run = context.agent, context.dialogue.current_run
    if agent.runtime == "generic":
        return AssembledReading(build_generic_reading(context), ReplyEvidence())

    evidence = ReplyEvidence(free_slots=list_proposed_slots(run) if run else ())
    capability_parts: list[ReadingSection] = []
    sources: list[str] = []
    warnings: list[str] = []
    for capability in list_capabilities(agent):
        facts = capability.get_facts(context)
        text = f"{capability.instructions}\n{facts.text}".strip()
        capability_parts.append(ReadingSection(capability.name, text, _CAPABILITY_BUDGET, is_fact=bool(facts.sources)))
        evidence = evidence.merge(facts.evidence)
        sources += facts.sources
        warnings += facts.warnings

    playbook_ids = _list_likely_playbooks(context, has_passages=bool(sources))
    *history_parts, newest_part = sections.build_conversation_parts(context)
    reading = Reading(playbooks=set(playbook_ids))
    for part in (
        *sections.build_brief_parts(agent),
        sections.build_business_part(agent),
        sections.build_index_part(agent),
        sections.build_actions_part(agent),
        *(sections.build_playbook_part(context, context.playbooks[playbook_id]) for playbook_id in playbook_ids),
        *capability_parts,
        sections.build_channel_part(context),
        sections.build_state_part(context),
        *history_parts,
    ):
        reading.add_section(part)
    if reading.has_overflow:
        matches = reading.search_overflow(context.message.text)
        results = f"The action {SEARCH_ACTION}(query) searches the parts marked More.\n{matches}"
        reading.add_section(
            ReadingSection(
                "Found in longer parts", results.strip(), _SEARCH_RESULT_BUDGET, is_fact=True, may_quote_person=True
            )
        )
    reading.add_section(newest_part)
    reading.add_section(sections.build_summary_request_part(context))
    return AssembledReading(reading, evidence, tuple(sources), tuple(warnings))


def _list_likely_playbooks(context: TurnContext, *, has_passages: bool) -> list[str]:
    agent, candidates = context.agent, context.rank_message().candidates
    playbook_ids = [each.playbook_id for each in candidates if each.playbook_id and each.score >= _MIN_PLAYBOOK_SCORE][
        :2
    ]
    if has_passages:  # A question that Knowledge answers seldom shares a word with a Playbook.
        playbook_ids += [each.id for each in agent.playbooks.values() if not each.flow and each.id != agent.home][:1]
    return list(dict.fromkeys((context.active_playbook_id, *playbook_ids)))
