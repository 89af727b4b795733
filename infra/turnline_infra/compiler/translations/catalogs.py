"""Builds an agent's catalog for each language from its sheet, and checks the translations."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path

from turnline.conversation.reply import MAX_LABEL
from turnline.definition.agent import Agent
from turnline.definition.placeholders import find_placeholders
from turnline.definition.texts import list_template_texts, select_translations
from turnline.definition.values import Translations
from turnline.language.pack import DEFAULT_LANGUAGE, LANGUAGES, get_language_pack
from turnline.text_folding import fold_text
from turnline.text_format import join_words
from turnline_infra.compiler.checks.texts import PLACEHOLDER, check_consent_keyword, check_label, check_text
from turnline_infra.compiler.diagnostics import Diagnostic, SourceNode, quote_text
from turnline_infra.compiler.draft import AgentDraft
from turnline_infra.compiler.translations.languages import get_language_name
from turnline_infra.compiler.translations.sheet import (
    TranslationRow,
    TranslationSheet,
    compute_text_key,
    find_sheet_path,
    read_translation_sheet,
)
from turnline_infra.compiler.translations.texts import (
    TextKind,
    TranslatableText,
    build_default_catalog,
    list_default_texts,
    list_translatable_texts,
)
from turnline_infra.spreadsheets import SheetError

_MIN_SIMILARITY = 0.8
_MAX_LENGTHS: dict[TextKind, int] = {"message": 1600, "label": MAX_LABEL, "title": 80, "name": 80}


def list_other_languages(agent: Agent) -> list[str]:
    """Return the valid codes in `agent.languages` other than the agent's own, without repeats."""
    return [code for code in dict.fromkeys(agent.languages) if code in LANGUAGES and code != agent.language]


def build_catalogs(draft: AgentDraft, directory: Path, warnings: list[Diagnostic]) -> Translations:
    """Return the catalog of each language of the agent in `directory`. Errors are reported on the draft's nodes."""
    if not (settings_node := draft.settings_node):
        return {}
    agent, catalogs = draft.agent, {}
    if agent.language != DEFAULT_LANGUAGE and agent.language in LANGUAGES:
        catalogs[agent.language] = build_default_catalog(agent, agent.language)
    for language in list_other_languages(agent):
        file = SourceNode(find_sheet_path(directory, language), 1, settings_node.diagnostics)
        try:
            sheet = read_translation_sheet(file.path, agent.language, language)
        except SheetError as error:
            file.with_line(error.line).report_error(error.cause)
            continue
        texts, default_texts = list_translatable_texts(draft, settings_node), list_default_texts(agent, settings_node)
        catalog = catalogs[language] = build_default_catalog(agent, language)
        rows = _index_rows(sheet, file)
        for text in (*texts, *default_texts):
            if row := rows.get(compute_text_key(text.text)):
                catalog[text.text] = row.translation
                _check_translation(text, row.translation, file.with_line(row.line), f"{language}-{agent.region}")
        unused_rows = _list_unused_rows(sheet, (*texts, *default_texts))
        missing_texts = [each for each in texts if each.needs_translation and each.text not in catalog]
        _report_missing_texts(missing_texts, unused_rows, language, file.path.relative_to(directory))
        _check_distinct_labels(texts, catalog, rows, file)
        for row in unused_rows:
            message = f"{quote_text(row.source or row.translation)} is not a text of the agent. Its row is unused."
            warnings.append(Diagnostic(file.path, row.line, message))
        warnings += _list_unapproved_templates(draft, language)
    return catalogs


def add_translations(agent: Agent, catalogs: Translations) -> Agent:
    """Return `agent` with `catalogs`, and with each template's own part of them, which its review covers."""
    languages = list_other_languages(agent)
    other_catalogs = {language: catalogs[language] for language in languages}
    templates = {
        key: each.model_copy(update={"translations": select_translations(other_catalogs, list_template_texts(each))})
        for key, each in agent.templates.items()
    }
    return agent.model_copy(update={"languages": tuple(languages), "translations": catalogs, "templates": templates})


def _index_rows(sheet: TranslationSheet, file: SourceNode) -> dict[str, TranslationRow]:
    """Return the rows that have a translation by their source's key, and report those that conflict."""
    rows: dict[str, TranslationRow] = {}
    for row in sheet.rows:
        if row.source and row.translation:
            first = rows.setdefault(compute_text_key(row.source), row)
            if first.translation != row.translation:
                file.with_line(row.line).report_error(
                    f"{quote_text(row.source)} has a different translation on line {first.line}. Keep one of the rows."
                )
    return rows


def _check_translation(source: TranslatableText, translation: str, node: SourceNode, locale: str) -> None:
    if len(translation) > (limit := _MAX_LENGTHS[source.kind]):
        node.report_error(f"{quote_text(translation)} has {len(translation):,} characters, and the limit is {limit:,}.")
        return
    if source.kind == "label":
        check_label(translation, node, locale)
        return
    check_text(translation, node, locale)
    if source.kind == "title":
        check_consent_keyword(translation, node, locale)
    expected, actual = set(find_placeholders(source.text)), set(find_placeholders(translation))
    differences = [
        f"{verb} {join_words([PLACEHOLDER.format(name) for name in sorted(names)])}"
        for verb, names in (("lacks", expected - actual), ("adds", actual - expected))
        if names
    ]
    if differences:
        advice = "Copy each {field} of the original as it is, without translating it."
        node.report_error(f"The translation of {quote_text(source.text)} {' and '.join(differences)}. {advice}")


def _report_missing_texts(
    texts: list[TranslatableText], unused_rows: list[TranslationRow], language: str, path: Path
) -> None:
    advice = f'Add it to {path.as_posix()}, which "turnline translate {language}" updates.'
    lines_by_source = {row.source: row.line for row in unused_rows}
    for each in texts:
        message = f"{quote_text(each.text)} has no {get_language_name(language)} translation. {advice}"
        for source in get_close_matches(each.text, lines_by_source, 1, _MIN_SIMILARITY):
            message += f" Line {lines_by_source[source]} of the sheet has a different wording of this text."
        each.node.report_error(message)


def _check_distinct_labels(
    texts: list[TranslatableText], catalog: dict[str, str], rows: dict[str, TranslationRow], file: SourceNode
) -> None:
    """Report labels that are offered together and whose translations a typed reply could not tell apart."""
    sources_by_label: defaultdict[tuple[object, ...], list[str]] = defaultdict(list)
    for each in texts:
        if each.group:
            label = fold_text(catalog.get(each.text, each.text))
            sources_by_label[each.group, get_language_pack().normalize_text(label) or label].append(each.text)
    for sources in sources_by_label.values():
        lines = [row.line for text in sources if (row := rows.get(compute_text_key(text)))]
        if len(set(sources)) > 1 and lines:
            names = join_words([quote_text(text) for text in sources])
            message = f"{names} are offered together, so their translations must differ. Change one."
            file.with_line(max(lines)).report_error(message)


def _list_unused_rows(sheet: TranslationSheet, texts: Sequence[TranslatableText]) -> list[TranslationRow]:
    used_keys = {compute_text_key(each.text) for each in texts}
    return [
        row for row in sheet.rows if (row.source or row.translation) and compute_text_key(row.source) not in used_keys
    ]


def _list_unapproved_templates(draft: AgentDraft, language: str) -> Iterator[Diagnostic]:
    for template_id, template in draft.agent.templates.items():
        if template.whatsapp and language not in template.whatsapp.translations:
            node, name = draft.template_nodes[template_id]["whatsapp"], get_language_name(language)
            message = (
                f"This template has no approved {name} translation, so it is not sent in {name} outside WhatsApp's "
                f'24-hour window. Once Meta approves one, add "{language}" under "translations" here.'
            )
            yield Diagnostic(node.path, node.line, message)
