"""The `turnline redrive` command, which retries dead-lettered messages."""

import typer

from turnline_infra.cli.options import DEFAULT_AGENT, AgentDir, State
from turnline_infra.cli.output import exit_with_error
from turnline_infra.cli.target import DevPort, Stack, connect_to_stack


def redrive_dead_letters(
    agent_directory: AgentDir = DEFAULT_AGENT, stack: Stack = None, state: State = None, port: DevPort = None
) -> None:
    """Empty the dead-letter queues, giving each message another try. Fix what made them fail first."""
    from turnline_infra.cloud import dead_letters

    with connect_to_stack(stack, state, [agent_directory], port=port) as target:
        results = {}
        if deployment := target.deployment:
            results = {
                kind: dead_letters.redrive_queue(target.runtime.aws, deployment, kind)
                for kind in deployment.dead_letters
            }
        elif queues := target.local.aws if target.local else target.dev_server:
            counts = queues.redrive_dead_letters()
            results = {kind: dead_letters.RedriveResult(count, 0) for kind, count in counts.items()}
            target.drain_queues()
    for kind, result in results.items():
        if any(result):
            typer.echo(f"{kind}: {result.moved} sent again" + (f", {result.left} left" if result.left else ""))
    if not any(map(any, results.values())):
        typer.echo("There are no dead letters.")
    if any(result.left for result in results.values()):
        exit_with_error(
            'What is left failed again or cannot be read. See "Dead-letter alarms" in docs/guides/operations.md.'
        )
