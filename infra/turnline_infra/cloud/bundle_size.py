"""Checks a bundle against Lambda's limit on the unzipped size of a function with its layers."""

import sys
from collections.abc import Iterable
from pathlib import Path

from turnline_infra.cloud.options import DeploymentError

BYTES_PER_MB = 2**20
MAX_FUNCTION_BYTES = 250 * BYTES_PER_MB


def check_bundle_size(agents_layer: Path, other_assets: Iterable[Path]) -> None:
    """Print the size of `agents_layer` and the size available to it, or raise `DeploymentError` if it is larger.

    `other_assets` are the code and the other layers of `decide`, which has every layer and so is the largest function.
    """
    fixed_bytes = sum(map(_measure_directory, other_assets))
    bytes_by_agent = {path.name: _measure_directory(path) for path in sorted(agents_layer.glob("agents/*"))}
    agent_bytes, available_bytes = sum(bytes_by_agent.values()), MAX_FUNCTION_BYTES - fixed_bytes
    if agent_bytes > available_bytes:
        agent_sizes = ", ".join(f"{agent_id}: {_format_size(size)}" for agent_id, size in bytes_by_agent.items())
        raise DeploymentError(
            f'The function "decide" with its layers is {_format_size(fixed_bytes + agent_bytes)}, and Lambda allows '
            f"{_format_size(MAX_FUNCTION_BYTES)}. The code, packages and encoder take {_format_size(fixed_bytes)}, and "
            f"the compiled agents take {_format_size(agent_bytes)} ({agent_sizes}). "
            "Remove files from an agent's knowledge directory, or deploy some agents to another --stack."
        )
    print(
        f"The compiled agents take {_format_size(agent_bytes)} of the {_format_size(available_bytes)} "
        "that Lambda's size limit leaves for them.",
        file=sys.stderr,
    )


def _measure_directory(directory: Path) -> int:
    return sum(path.stat().st_size for path in directory.rglob("*") if path.is_file())


def _format_size(byte_count: int) -> str:
    return f"{byte_count / BYTES_PER_MB:.1f} MB"
