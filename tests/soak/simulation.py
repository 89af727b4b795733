"""Runs one seed, from the first message to the checks."""

import sys
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass, replace
from unittest.mock import patch

from soak.checks import find_violations
from soak.environment import Environment
from soak.evidence import Evidence, gather_evidence, read_work_queue
from soak.features import count_features
from soak.model import create_scripted_model
from soak.profiles import PROFILES, get_profile_name
from soak.providers import ProviderNetwork
from soak.tables import InMemoryTables
from soak.timeline import Timeline, defer_garbage_collection, make_deterministic, run_threads_inline
from soak.traffic import Traffic
from soak.upgrade import resume_release_run
from support import network as network_guard
from support.mia import MONDAY
from support.runtimes import replace_dependencies, use_model
from turnline_infra.local.stack import LocalStack


@dataclass(frozen=True)
class SimulationResult:
    turns: int
    """Turns committed while faults were enabled, which excludes the final greetings."""
    faults: Counter
    kinds_by_call_site: dict
    fingerprint: str
    feature_counts: dict
    violations: list
    evidence: Evidence | None

    @property
    def killed_call_sites(self):
        """The call sites at which a function was killed both before and after the call."""
        return {site for site, kinds in self.kinds_by_call_site.items() if {"killed before", "killed after"} <= kinds}


@defer_garbage_collection()
def simulate(seed, turns, *, profile_name=None, on_moto=False, rates=None, create_traffic=Traffic):
    """Run `seed` until `turns` turns are committed. The seed selects the profile, unless `profile_name` is given."""
    time, profile = Timeline(MONDAY), PROFILES[profile_name or get_profile_name(seed)]
    compiled_agent = profile.compile_agent()
    with make_deterministic(seed, time), LocalStack(compiled_agent, now=MONDAY) as stack, ExitStack() as exit_stack:
        environment = Environment(stack, time, seed, profile, rates)
        network, ledger = ProviderNetwork(environment), environment.ledger
        exit_stack.enter_context(run_threads_inline())
        exit_stack.enter_context(
            patch.multiple(stack.clock, now=time.now, get_timestamp=time.get_timestamp, sleep=environment.sleep)
        )
        webhook_policy = replace(stack.runtime.webhook_policy, trusts_provider_timestamps=True)
        replace_dependencies(stack, http=network, webhook_policy=webhook_policy)
        if profile.has_model:
            use_model(stack, create_scripted_model(environment))
        for interceptor in (*([] if on_moto else [InMemoryTables()]), ledger, environment, environment.faults):
            exit_stack.enter_context(stack.intercept(interceptor.intercept))
        stack.aws.calls.on_error = ledger.record_error
        stack.aws.step_functions.sleeps_between_retries = True

        traffic = create_traffic(environment, network)
        if profile.is_upgrade:
            resume_release_run(environment, traffic)
        assert stack.app_key  # The key is created on first use, which must precede fault injection.
        environment.run_until(lambda: ledger.turns >= turns)
        traffic.open = False
        environment.run_until()
        turn_count = ledger.turns
        environment.faults.is_enabled = False
        evidence = gather_evidence(environment, read_work_queue(environment), traffic.send_final_greetings())
    return SimulationResult(
        turn_count,
        +environment.faults.counts,
        dict(environment.faults.kinds_by_call_site),
        ledger.fingerprint,
        count_features(evidence),
        find_violations(evidence),
        evidence,
    )


def run_without_evidence(seed, turns, *, on_moto):
    """Return a result that is small enough to send between processes."""
    return replace(simulate(seed, turns, on_moto=on_moto), evidence=None)


def block_external_hosts():
    sys.addaudithook(network_guard.block_external_hosts)
