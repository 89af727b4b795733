"""User-defined checks: those declared in agent.yaml, and the functions of checks.py."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, Literal

from turnline.conversation.turn import Turn
from turnline.definition.agent import Agent
from turnline.definition.policies import Check
from turnline.language.analysis import MessageAnalysis
from turnline.policies.results import PolicyResult, PolicyViolation

CheckPhase = Literal["before", "after"]

# Phones also render a bare domain as a link. The host follows any user name, and an email address is not a link.
_LINK = re.compile(
    r"\b[a-z][a-z0-9+.-]{0,20}://(?:[^\s/?#\\]{0,300}@)?([^\s/?#\\:]+)"
    r"|(?<![\w@.-])((?:[\w-]{1,63}\.){1,10}[^\W\d_]{2,24})(?![\w@-]|\.\w)",
    re.IGNORECASE,
)


def check_inbound_message(turn: Turn, agent: Agent, message: MessageAnalysis) -> PolicyResult | None:
    violation = run_user_checks(turn, agent, "before", turn.text) if turn.input.is_from_person else None
    if not violation:
        return None
    notification = turn.build_notification(
        "check", f'The check "{violation.policy}" stopped a message. {violation.reason}'
    )
    reply = violation.replacement_text or agent.format_wording(agent.wording.fallback)
    return PolicyResult(violation.policy, violation.reason, reply=reply, effects=[notification])


def run_user_checks(turn: Turn, agent: Agent, when: CheckPhase, text: str) -> PolicyViolation | None:
    """Return the first violation of a check for the phase `when`. An exception in checks.py is a violation."""
    for check in agent.policies.checks:
        if check.when == when and (reason := _find_failure_reason(check, text)):
            return PolicyViolation(check.name, reason, check.reply and agent.format_wording(check.reply))
    if not agent.checks_source:
        return None
    name = "checks.py"
    try:
        for name, function in _load_check_functions(agent.checks_source).items():
            if name.startswith(f"{when}_") and (result := function(text, dict(turn.person.facts))) is not None:
                return PolicyViolation(name, str(result)[:300])
    except (Exception, SystemExit) as error:
        return PolicyViolation(name, f"The check crashed with {type(error).__name__}, which blocks.")
    return None


def unload_check_modules() -> None:
    """Discard the globals of every checks.py, as a cold start does."""
    _load_check_functions.cache_clear()


def _find_failure_reason(check: Check, text: str) -> str | None:
    """Return the reason why `text` fails `check`, or None if it passes."""
    if check.max_length and len(text) > check.max_length:
        return f"It has {len(text):,} characters, and the limit is {check.max_length:,}."
    for pattern in check.forbid:
        if re.search(pattern, text, re.IGNORECASE):
            return f'It matches "{pattern}".'
    if check.link_hosts is not None:
        allowed = tuple(f".{host.lower()}" for host in check.link_hosts)
        for link in _LINK.finditer(text):
            host = (link[1] or link[2]).lower().rstrip(".,;!)\"'")
            if not f".{host}".endswith(allowed):
                return f"It links to {host[:100]}, which is not an allowed host."
    return None


@lru_cache(maxsize=64)
def _load_check_functions(source: str) -> dict[str, Callable[[str, Mapping[str, str]], object]]:
    """Execute `source` and return its callables. It has no sandbox, because its author owns the deployment."""
    namespace: dict[str, Any] = {}
    exec(compile(source, "checks.py", "exec"), namespace)
    return {name: value for name, value in namespace.items() if callable(value)}
