"""The `turnline review` command, which marks a template as reviewed."""

from pathlib import Path
from typing import Annotated

import typer

from turnline.definition.playbook import Template
from turnline_infra.campaigns.template_review import write_review_fingerprint
from turnline_infra.cli.lists import Yes, confirm_or_exit
from turnline_infra.cli.options import DEFAULT_AGENT, AgentDir, compile_agent_or_exit
from turnline_infra.cli.output import exit_with_error
from turnline_infra.compiler.diagnostics import format_hint
from turnline_infra.compiler.translations.languages import get_language_name


def review_template(
    template: Annotated[str | None, typer.Argument(help="The template's id. Without one, all are listed.")] = None,
    agent_directory: AgentDir = DEFAULT_AGENT,
    yes: Yes = False,
) -> None:
    """Read a template and mark it as reviewed, so that it may start conversations until it is next edited."""
    if template and agent_directory == DEFAULT_AGENT and (Path(template) / "agent.yaml").exists():
        agent_directory = Path(template)
        template = None
    templates = compile_agent_or_exit(agent_directory).agent.templates
    if template is None:
        width = max(map(len, templates), default=0)
        typer.echo(
            "\n".join(f"{name:{width}}  {_describe_review_state(candidate)}" for name, candidate in templates.items())
            or "No templates."
        )
        return
    if template not in templates:
        exit_with_error(f'There is no template "{template}".{format_hint(template, list(templates))}')
    selected_template, path = templates[template], agent_directory / "templates" / f"{template}.md"
    _print_template(selected_template)
    if selected_template.is_reviewed:
        return
    confirm_or_exit("May this text start conversations?", yes)
    try:
        write_review_fingerprint(path, selected_template.fingerprint)
    except OSError as error:
        exit_with_error(f"{path} cannot be changed: {error.strerror}.")
    if not compile_agent_or_exit(agent_directory).agent.templates[template].is_reviewed:
        exit_with_error(f"{path} changed while you read it. Review it again.")
    typer.echo(f"Reviewed, and stamped in {path}. A deployed stack has it after the next deploy.")


def _describe_review_state(template: Template) -> str:
    if template.is_reviewed:
        return "reviewed"
    return "edited since its review" if template.reviewed else "not reviewed"


def _print_template(template: Template) -> None:
    typer.secho(f"{template.name}: {_describe_review_state(template)}", bold=True)
    _print_content(template, {})
    if approved := template.whatsapp:
        typer.echo(f"On WhatsApp: {approved.name}({', '.join(approved.parameters)}) in {approved.language}")
    if template.playbook:
        typer.echo(f"Begins in the Playbook: {template.playbook}")
    for language, translations in template.translations.items():
        typer.secho(f"\nIn {get_language_name(language)}:", bold=True)
        _print_content(template, translations)
        if approved and (translation := approved.translations.get(language)):
            name = translation.name or approved.name
            typer.echo(f"On WhatsApp: {name}({', '.join(approved.parameters)}) in {translation.language}")
        elif approved:
            typer.echo("On WhatsApp: no approved translation")


def _print_content(template: Template, translations: dict[str, str]) -> None:
    typer.echo(f"\n{translations.get(template.text, template.text)}\n")
    if template.chips:
        typer.echo(f"Chips: {' | '.join(translations.get(chip.label, chip.label) for chip in template.chips)}")
