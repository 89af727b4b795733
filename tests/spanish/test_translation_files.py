"""Compiling and checking `translations/`."""

import csv
import io
import json

import pytest

from support.agent_directories import (
    assert_reported,
    collect_errors,
    make_flow,
    make_playbook,
    make_settings,
    make_template,
    write_agent,
)
from support.commands import turnline
from turnline.agents import AgentCatalog
from turnline_infra.compiler import compile_agent
from turnline_infra.local.watcher import FileWatcher

SHEET = "translations/es/texts.csv"
BILINGUAL = make_settings("languages: [es]")
QUESTION = make_flow("""
    - choose: size
      ask: Which size at {business}?
      options:
        - value: small
          label: Small
        - value: large
          label: Large
""")
QUESTION_ROWS = {
    "The job": "El trabajo",
    "Which size at {business}?": "¿Qué talla en {business}?",
    "Small": "Chica",
    "Large": "Grande",
}


def make_sheet(*rows):
    output = io.StringIO()
    csv.writer(output).writerows([("Where", "English", "Spanish"), *(("", *row) for row in rows)])
    return {SHEET: output.getvalue()}


def list_warnings(compiled, directory):
    return [(each.path.relative_to(directory).as_posix(), each.line, each.cause) for each in compiled.warnings]


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    settings = """
        languages: [en, es-MX]
        wording:
          thanks: Any time!
        capabilities:
          knowledge:
    """
    template_settings = "chips:\n  - label: Tell me more\nwhatsapp:\n  name: note"
    rows = [
        *QUESTION_ROWS.items(),
        ("Any time!", "¡Cuando guste!"),
        ("Take your time.", "Tómese su tiempo."),
        ("Hello. We're open.", "Hola.\nYa abrimos."),
        ("Tell me more", "Saber más"),
        ("An old text", "Un texto viejo"),
    ]
    files = {
        "knowledge/shop/prices.md": "A shirt costs $20.",
        "knowledge/parking.md": "Parking is free.",
        "translations/es/knowledge/shop/prices.csv": "Pregunta,Respuesta\n¿Cuánto cuesta una camisa?,Cuesta $20.",
        "translations/es/prices.md": "Misplaced.",
    }
    files |= make_settings(settings) | QUESTION | make_template("Hello.\nWe're open.", template_settings)
    return write_agent(tmp_path_factory.mktemp("agent") / "ada", files | make_sheet(*rows))


@pytest.fixture(scope="module")
def compiled(directory):
    return compile_agent(directory)


def test_the_catalog_has_the_sheets_rows_and_the_defaults_that_were_not_replaced(compiled):
    spanish = compiled.agent.localize("es")

    assert compiled.agent.languages == ("es",)
    assert [spanish.translate(text) for text in ("Small", "Yes", "appointment", "Send")] == [
        "Chica",
        "Sí",
        "cita",
        "Enviar",
    ]
    assert spanish.wording.thanks == "¡Cuando guste!"
    assert spanish.wording.waiting == "Tómese su tiempo."
    assert spanish.wording.declined == "No hay problema."
    assert {"Happy to help!", "An old text"}.isdisjoint(compiled.agent.translations["es"])


def test_a_template_holds_only_its_own_translations(compiled):
    expected = {"es": {"Hello.\nWe're open.": "Hola.\nYa abrimos.", "Tell me more": "Saber más"}}

    assert compiled.agent.templates["note"].translations == expected


def test_translated_knowledge_replaces_the_source_file_of_the_same_stem(compiled, tmp_path):
    compiled.write_files(tmp_path)
    index = AgentCatalog(tmp_path, tmp_path).get_index("ada")
    spanish_text = index.select_language("es").passages.get_full_text()

    assert "Cuesta $20." in spanish_text and "Parking is free." in spanish_text
    assert "shirt" not in spanish_text and "Respuesta" not in spanish_text
    assert "translations/es/knowledge/shop/prices.csv:2" in (tmp_path / "ada/es.knowledge.json").read_text("utf-8")
    assert "camisa" not in index.passages.get_full_text()


def test_removing_translated_knowledge_is_seen_and_changes_the_version(compiled, directory, edit_agent, tmp_path):
    copy = edit_agent(directory, {})
    watcher = FileWatcher([copy])
    compiled.write_files(tmp_path)
    (copy / "translations/es/knowledge/shop/prices.csv").unlink()
    recompiled = compile_agent(copy)
    recompiled.write_files(tmp_path)

    assert watcher.has_changed()
    assert recompiled.agent.version != compiled.agent.version
    assert "shirt" in AgentCatalog(tmp_path, tmp_path).get_index("ada").select_language("es").passages.get_full_text()


def test_check_warns_and_succeeds(compiled, directory):
    warnings = list_warnings(compiled, directory)
    result = turnline("check", directory)

    assert [warning[:2] for warning in warnings] == [
        ("knowledge/parking.md", 1),
        (SHEET, 10),
        ("templates/note.md", 5),
        ("translations/es/prices.md", 1),
    ]
    assert result.exit_code == 0
    assert all(f"{path}:{line}: {cause}" in result.output for path, line, cause in warnings)
    assert len(json.loads(turnline("check", directory, "--json").output)["warnings"]) == 4


def test_review_shows_the_translation_and_a_changed_one_needs_a_new_review(directory, edit_agent):
    copy = edit_agent(directory, {})
    output = turnline("review", "note", copy, "--yes").output
    assert "In Spanish:\n\nHola.\nYa abrimos.\n\nChips: Saber más\nOn WhatsApp: no approved translation" in output
    assert "note  reviewed" in turnline("review", copy).output

    edited = edit_agent(copy, {SHEET: lambda text: text.replace("Saber más", "Más detalles")})

    assert "edited since its review" in turnline("review", edited).output


def test_an_agent_written_in_spanish_has_spanish_defaults_and_may_list_english(tmp_path):
    files = make_settings("locale: es-MX\nlanguages: English") | make_template("Hola.", "chips:\n  - label: 'No'")
    write_agent(tmp_path / "ada", files | {"translations/en/texts.csv": "Español;Inglés\nHola.;Hello.\n"})
    agent = compile_agent(tmp_path / "ada").agent

    assert agent.localize(None).wording.thanks == "¡Con gusto!"
    assert agent.localize("en").wording.thanks == "Happy to help!"
    assert agent.templates["note"].translations == {"en": {"Hola.": "Hello.", "No": "No"}}


def test_every_missing_translation_is_reported_at_its_text(tmp_path):
    settings = """
        languages: es
        locations:
          - name: Riverside
            address: 1 Water Street
        channels:
          web:
            labels:
              send: Go <<<
        capabilities:
          scheduling:
            appointment: visit <<<
            representatives:
              - name: Ines
                hours:
                  Monday: 9:00-17:00
            services:
              - name: Tune-up <<<
                length: 1 hour
        policies:
          urgent:
            phrases: fire
            reply: Call 911. <<<
          checks:
            - name: Brevity
              max_length: 500
              reply: Please call us. <<<
        wording:
          thanks: Any time! <<<
    """
    home = "says: Welcome! <<<\nchips:\n  - label: Start over <<<\n    playbook: job\n  - label: 24/7"
    files = make_settings(settings) | make_playbook(home, "welcome") | make_flow("- confirm: Sure? <<<")
    files["playbooks/other.md"] = "---\nwhen: Asked.\nname: Other <<<\nflow:\n  - say: Done. <<<\n---\n"
    files |= make_template("Hello. <<<") | make_sheet(("Sure?", ""))
    texts = ["Go", "visit", "Tune-up", "Call 911.", "Please call us.", "Any time!", "Sure?", "Other", "Done."]
    texts += ["Welcome!", "Start over", "Hello."]

    assert_reported(tmp_path, files, *(f'"{text}" has no Spanish translation' for text in texts))


@pytest.mark.parametrize(
    ("source", "translation", "line", "expected_cause"),
    [
        ("Which size at {business}?", "¿Qué talla en {negocio}?", 3, "lacks {business} and adds {negocio}"),
        ("Which size at {business}?", "{business}: responda CANCELAR si no viene", 3, "replies CANCELAR opts out"),
        ("Which size at {business}?", "{business}: envíe BAJA para cambiar su cita", 3, "replies BAJA opts out"),
        ("Small", "La más pequeña de todas ya", 4, "has 26 characters, and the limit is 25"),
        ("Small", "Cancelar", 4, "opts out of all messages"),
        ("Small", "Stop", 4, "opts out of all messages"),
        ("The job", "Cancelar", 2, "opts out of all messages"),
        ("Large", "¡chíca!", 5, '"Small" and "Large" are offered together'),
        ("Myself", "Para mí y para nadie más hoy", 6, "the limit is 25"),
        ("Thanks, we'll see you {time}.", "Gracias.", 6, "lacks {time}"),
        ("Small ", "Pequeña", 6, "has a different translation on line 4"),
    ],
)
def test_an_unusable_translation_is_reported_at_its_row(source, translation, line, expected_cause, tmp_path):
    write_agent(tmp_path, BILINGUAL | QUESTION | make_sheet(*(QUESTION_ROWS | {source: translation}).items()))

    ((path, actual_line, cause),) = collect_errors(tmp_path)

    assert (path, actual_line) == (SHEET, line)
    assert expected_cause in cause


@pytest.mark.parametrize(
    ("files", "expected_cause"),
    [
        ({SHEET: "Where,English,French\nx,Small,Petit\n"}, 'no column named "Spanish"'),
        ({SHEET: "English,Spanish,Español\nSmall,Chica,Pequeña\n"}, "2 columns for Spanish"),
        ({SHEET: "English,Spanish\nSmall,Pequeña\n".encode("cp1252")}, "CSV UTF-8"),
        (make_sheet() | {"translations/es/texts.xlsx": b""}, "There is also a texts.xlsx"),
    ],
)
def test_an_unreadable_sheet_is_one_error(files, expected_cause, tmp_path):
    ((path, _, cause),) = collect_errors(write_agent(tmp_path, BILINGUAL | QUESTION | files))

    assert path == SHEET
    assert expected_cause in cause


def test_a_row_matches_despite_curly_quotes_and_an_edited_source_is_pointed_out(tmp_path):
    files = BILINGUAL | make_flow("- say: We're done.\n- say: See you at the shop. <<<")
    rows = ("The job", "Fin"), ("We’re  done.", "Responda BAJA para no recibir más."), ("See you at our shop.", "Adiós")

    assert_reported(tmp_path, files | make_sheet(*rows), "Line 4 of the sheet has a different wording")


def test_an_evaluation_is_checked_against_the_translations(directory, edit_agent):
    steps = "steps:\n  - say: Hola\n    never:\n      chips: Saber mass\n      reply: una camissa\n"

    output = turnline("check", edit_agent(directory, {"evals/typos.yaml": steps})).output

    assert 'Did you mean "Saber más"?' in output and 'Did you mean "una camisa"?' in output


def test_a_language_with_no_pack_is_rejected(tmp_path):
    files = make_settings("languages:\n  - Español\n  - French <<<\n  - pt <<<")

    assert_reported(tmp_path, files, 'no language pack for "French"', "You can use en (English) or es (Spanish)")


def test_a_whatsapp_translation_through_twilio_needs_its_own_content_sid(tmp_path):
    settings = "languages: es\nchannels:\n  whatsapp:\n    provider: twilio\n    sender: '+12125550199'"
    whatsapp = "whatsapp:\n  name: HX1\n  translations:\n    es: <<<\n      language: es_MX"
    files = make_settings(settings) | make_template("Hello.", whatsapp) | make_sheet(("Hello.", "Hola."))

    assert_reported(tmp_path, files, "its own Content SID")
