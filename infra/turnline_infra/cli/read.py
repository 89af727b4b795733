"""The `turnline read` command, which shows how the language pack parses a reply, or how the router ranks it."""

import json
import os
import sys
from datetime import datetime
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from turnline.language.context import LanguageContext
from turnline.language.selection import analyze_text
from turnline_infra.cli.options import DEFAULT_AGENT, Json, Now

Fields = dict[str, str | bool | None]


class Reader(StrEnum):
    WHEN = "when"
    ANSWER = "answer"
    CONSENT = "consent"
    INTENT = "intent"


def read_replies(
    reader: Annotated[Reader, typer.Argument(help="What to read the reply as.", show_default=False)],
    text: Annotated[str | None, typer.Argument(help="The reply. By default, each line of standard input.")] = None,
    agent_directory: Annotated[
        Path | None,
        typer.Argument(metavar="[DIR]", help="For intent: the agent's folder. By default, the example agent."),
    ] = None,
    now: Now = None,
    locale: Annotated[str, typer.Option(help="Gives the expected language, and the order of day and month.")] = "en-US",
    representatives: Annotated[
        list[str] | None, typer.Option("--with", metavar="NAME", help="A representative whom a reply may name.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Show how code reads a reply. With --json, each line of input is {"text": ...}."""
    context = LanguageContext(now or datetime.now().astimezone(), locale, tuple(representatives or ()))
    if reader is Reader.INTENT:
        from turnline_infra.cli.read_intent import build_intent_printer

        if text and not agent_directory and os.path.isdir(text):  # noqa: PTH112 (Path raises on a long text)
            agent_directory = Path(text)
            text = None
        print_result = build_intent_printer(agent_directory or DEFAULT_AGENT, as_json)
    elif agent_directory:
        raise typer.BadParameter("Only intent takes an agent's folder. Put a reply of several words in quotes.")
    else:
        print_result = partial(_print_analysis, reader, context, as_json)
    if text is not None:
        print_result(text)
        return
    failed = False
    for line_number, line in enumerate(sys.stdin.buffer, 1):
        if not line.strip():
            continue
        try:
            reply = _parse_input_line(line, as_json)
        except ValueError as error:
            # Print a line for the error, so that output lines stay aligned with input lines.
            _print_fields({"error": f"Line {line_number} {error}"}, as_json)
            failed = True
        else:
            print_result(reply)
    raise typer.Exit(int(failed))


def _parse_input_line(line: bytes, as_json: bool) -> str:
    try:
        text = line.decode("utf-8-sig")
        match json.loads(text) if as_json else {"text": text}:
            case {"text": str(reply)}:
                return reply
    except UnicodeDecodeError:
        raise ValueError("is not UTF-8.") from None
    except (ValueError, RecursionError):
        pass
    raise ValueError('is not a JSON object like {"text": "Tuesday at 2"}.')


def _print_analysis(reader: Reader, context: LanguageContext, as_json: bool, text: str) -> None:
    _print_fields(_analyze_reply(reader, text, context), as_json)


def _analyze_reply(reader: Reader, text: str, context: LanguageContext) -> Fields:
    analysis = analyze_text(text, context)
    match reader:
        case Reader.WHEN:
            constraint = analysis.parse_time()
            return {
                "date": constraint.date.isoformat() if constraint.date else None,
                "time": f"{constraint.time:%H:%M}" if constraint.time else None,
                # A contradiction or an invalid date parses completely, but gives no date.
                "sure": constraint.sure and constraint.problem in (None, "past"),
                "representative": constraint.representative,
                "problem": constraint.problem,
            }
        case Reader.ANSWER:
            answer = analysis.parse_confirmation()
            return {"answer": answer.answer, "sure": answer.sure}
        case _:
            request = analysis.consent_request
            return {"consent": request.kind if request else None}


def _print_fields(fields: Fields, as_json: bool) -> None:
    labels = {True: "yes", False: "no", None: "none"}
    plain_text = "  ".join(
        f"{name}: {value if isinstance(value, str) else labels[value]}" for name, value in fields.items()
    )
    typer.echo(json.dumps(fields) if as_json else plain_text)
