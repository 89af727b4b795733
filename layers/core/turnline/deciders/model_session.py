"""One turn's exchange with a model: the reading as it grows, the cost, and the review of what the model drafts."""

import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from textwrap import shorten
from typing import Any

from turnline.capabilities.handoff import HANDOFF_ACTION
from turnline.capabilities.scheduling.availability import list_free_slots
from turnline.conversation.reply import Message
from turnline.conversation.trace import Cost, FiredPolicy, Trace
from turnline.conversation.turn import ReplyEvidence, Turn
from turnline.deciders.reading import Reading, ReadingSection
from turnline.deciders.reading_sections import quote_text
from turnline.definition.agent import Agent
from turnline.definition.steps import Act, get_value_name
from turnline.dialogue import commands
from turnline.dialogue.commands import Decision, ProposedCommand
from turnline.dialogue.executor import execute_decision
from turnline.errors import IntegrationUnavailableError
from turnline.flows.context import TurnContext
from turnline.flows.flow import get_current_flow
from turnline.model_protocol import LanguageModel, ModelError, ModelUnavailable, Prompt, Usage
from turnline.policies.after import find_reply_violation, get_visible_text
from turnline.policies.offered_times import find_unlisted_offers

_REPAIR_PART = "Blocked reply"
_REPAIR_BUDGET = 1500
_MAX_QUOTED_LENGTH = 500


class ReplyBlockedError(ModelError):
    """A Policy blocked the model's reply and then its repair."""


class ModelSession:
    """It outlives a failed decision, because what the model cost and attempted must still be recorded."""

    def __init__(self, turn: Turn, agent: Agent, model: LanguageModel) -> None:
        self.model = model
        self.reading = Reading()
        self.cost = Cost()
        self.trace = Trace()
        self.evidence = ReplyEvidence()
        """What the model has been shown, and so may repeat."""
        self.outages: list[str] = []
        self._turn = turn
        self._limits = agent.limits
        self._deadline = time.monotonic() + agent.limits.time_per_turn.total_seconds()

    @property
    def remaining_calls(self) -> int:
        return self._limits.calls_per_turn - self.cost.model_calls

    @property
    def can_call_model(self) -> bool:
        return not self._find_reached_limit()

    def add_trace(self, **entries: Any) -> None:
        self.merge_trace(Trace(**entries))

    def merge_trace(self, trace: Trace) -> None:
        self.trace = self.trace.merge(trace)

    def take_trace(self) -> Trace:
        """Return what has been traced since the last call."""
        trace, self.trace = self.trace, Trace()
        return trace

    def add_evidence(self, evidence: ReplyEvidence) -> None:
        self.evidence = self.evidence.merge(evidence)

    def call_model(self, rules: str, schema: Mapping[str, Any] | None, suffix: str = "") -> str:
        stable, changing = self.reading.format_text(stable=True), self.reading.format_text(stable=False)
        return self.complete_prompt(Prompt(f"{rules}\n{stable}", changing + suffix, schema))

    def complete_prompt(self, prompt: Prompt) -> str:
        """Raises ModelError, also when one of the owner's limits forbids the call."""
        if limit := self._find_reached_limit():
            raise ModelUnavailable(f"The cap on {limit} was reached.")
        usage = Usage()
        try:
            completion = self.model.complete(prompt, self._deadline - time.monotonic())
            usage = completion.usage
        except ModelError as error:
            usage = error.usage
            raise
        finally:
            self.cost.model_calls += 1
            self.cost.prompt_chars += prompt.characters
            self.cost.input_tokens += usage.input_tokens
            self.cost.cached_tokens += usage.cached_tokens
            self.cost.output_tokens += usage.output_tokens
            self.cost.usd += usage.usd
        return completion.text

    def review_decision(self, context: TurnContext, decision: Decision[ProposedCommand]) -> bool:
        """Run the reply Policies on the model's messages, while it can still repair them.

        Return False after adding a repair request to the reading, or raise ReplyBlockedError if it already has one.
        A check with its own `reply` is left to `render`.
        """
        drafts = [
            each.message
            for each in decision.commands
            if isinstance(each, commands.Reply) and each.message.by == "agent"
        ]
        if not drafts:
            return True
        self._collect_evidence(context, drafts)
        preview = _preview_decision(context, decision).evolve(evidence=self.evidence)
        for draft in drafts:
            violation = find_reply_violation(preview, context.agent, draft)
            if violation and not violation.replacement_text:
                self._request_repair(draft, FiredPolicy(name=violation.policy, when="after", reason=violation.reason))
                return False
        return True

    def _collect_evidence(self, context: TurnContext, drafts: list[Message]) -> None:
        """Add the reading's clock times and prices, and a free slot for each offer, since it lists only a few slots."""
        from turnline.language import money  # Only a model's reply needs it.

        facts = " ".join(text for part, text in self.reading.parts if part.is_fact)
        self.add_evidence(ReplyEvidence(known_clocks=tuple(sorted(context.language.find_clock_times(facts)))))
        text = "\n".join(map(get_visible_text, drafts))
        if money.find_amount_mentions(text, context.turn.input.text):
            self.add_evidence(ReplyEvidence(known_amounts=tuple(self._find_business_amounts(context))))
        with suppress(IntegrationUnavailableError):
            for offer in find_unlisted_offers(context.turn.evolve(evidence=self.evidence), context.agent, text):
                slots = list_free_slots(context, context.dialogue.current_run)
                matches = filter(offer.allows_slot, slots.filter_by_constraint(offer.when))
                self.add_evidence(ReplyEvidence(free_slots=tuple(islice(matches, 1))))

    def _find_business_amounts(self, context: TurnContext) -> set[int]:
        """Return the amounts in the business's sections of the reading, and in the results of the Flow's actions."""
        from turnline.language import money

        sections = (part for part, _ in self.reading.parts if part.stable or part.is_fact)
        amounts = money.find_document_amounts("\n".join(part.text for part in sections if not part.may_quote_person))
        if flow := get_current_flow(context):
            collected_names = set(map(get_value_name, flow.steps))
            results = (f"{name}: {value}" for name, value in flow.values.items() if name not in collected_names)
            amounts |= money.find_document_amounts("\n".join(results))
        return amounts

    def _request_repair(self, draft: Message, policy: FiredPolicy) -> None:
        is_new = all(fired.name != policy.name for fired in self.trace.policies)
        self.add_trace(reply=[draft], policies=[policy] if is_new else [])
        if any(part.name == _REPAIR_PART for part, _ in self.reading.parts):
            raise ReplyBlockedError(f"The Policy {policy.name} blocked the model's repaired reply.")
        self.add_trace(warnings=[f"The Policy {policy.name} blocked the model's first reply."])
        blocked_text = quote_text(shorten(get_visible_text(draft), _MAX_QUOTED_LENGTH))
        request = f"{policy.reason} Nothing was sent or done. Answer again without that. You wrote: {blocked_text}"
        self.reading.add_section(ReadingSection(_REPAIR_PART, request, _REPAIR_BUDGET))

    def _find_reached_limit(self) -> str | None:
        turn, limits, usd = self._turn, self._limits, self.cost.usd
        if self.remaining_calls <= 0:
            return f"calls in a turn ({limits.calls_per_turn})"
        if time.monotonic() >= self._deadline:
            return f"time in a turn ({limits.time_per_turn.total_seconds():g} s)"
        if turn.spend.usd + usd >= limits.usd_per_conversation_per_day:
            return f"a conversation's spend in a day (${limits.usd_per_conversation_per_day:g})"
        if turn.spent_today + usd >= limits.usd_per_day:
            return f"the agent's spend in a day (${limits.usd_per_day:g})"
        return None


def _preview_decision(context: TurnContext, decision: Decision[ProposedCommand]) -> Turn:
    """Return the turn with the decision's actions run and its Flow opened. Those actions only add effects."""
    previewed = [each for each in decision.commands if isinstance(each, commands.RunAction | commands.StartPlaybook)]
    started_flows = [
        context.playbooks[each.playbook].flow for each in previewed if isinstance(each, commands.StartPlaybook)
    ]
    if any(steps and isinstance(steps[0], Act) and steps[0].act == HANDOFF_ACTION for steps in started_flows):
        previewed.append(commands.RunAction(name=HANDOFF_ACTION))
    changes = execute_decision(context, replace(decision, commands=tuple(previewed)), advance_flow=False)
    return context.turn.evolve(dialogue=changes.dialogue, effects=changes.effects)
