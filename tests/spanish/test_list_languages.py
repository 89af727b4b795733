"""`turnline import` and `turnline send` read a language column."""

import pytest

from support.bilingual_agent import (
    ENGLISH_INVITATION,
    SPANISH_INVITATION,
    compile_bilingual_agent,
    get_agent_directory,
    get_language,
    store_person,
)
from support.commands import parse_json_lines, turnline
from support.mia import ADA, BEN, CY, MIA
from support.outreach import list_sent_texts
from turnline_infra.campaigns.contact_lists import read_contact_list

CODES_BY_CELL = {
    **dict.fromkeys(["es", "es-MX", "es_419", "Spanish", "Español", "ESPANOL", "SPA", "esp", "Sp."], "es"),
    **dict.fromkeys(["Spanish (Mexico)", "Spanish; Castilian", "es - Spanish", "castellano"], "es"),
    **dict.fromkeys(["en", "en-US", "English", "ENG", "Inglés", "English (CA)"], "en"),
    "Vietnamese": "vi",
    "vie": "vi",
    "zh-Hant-TW": "zh",
    "Haitian Creole": "ht",
    "francés": "fr",
    **dict.fromkeys(["", "N/A", "NA", "no", "Declined", "Unknown", "English/Spanish", "x" * 600], None),
}


@pytest.fixture
def stack(open_stack):
    return open_stack(compile_bilingual_agent())


def test_each_spelling_gives_its_code_and_no_row_is_refused(write_list):
    contacts = read_contact_list(
        write_list("phone,language", *(f"{ADA},{cell}" for cell in CODES_BY_CELL)), "US"
    ).contacts

    assert [(contact.language, contact.error) for contact in contacts] == [
        (code, None) for code in CODES_BY_CELL.values()
    ]


@pytest.mark.parametrize(
    "header", ["Language", "Preferred Language", "idioma", "Idioma preferido", "lang", "patient_language", "Locale"]
)
def test_the_column_is_found_by_its_header(write_list, header):
    contact_list = read_contact_list(write_list(f"phone,{header}", f"{ADA},es"), "US")

    assert (contact_list.contacts[0].language, contact_list.unused_headers) == ("es", ())


def test_a_preferred_language_precedes_other_language_columns(write_list):
    file = write_list("phone,Language,Preferred language,Language (course)", f"{ADA},English,Spanish,French")
    contact_list = read_contact_list(file, "US")

    assert (contact_list.contacts[0].language, contact_list.unused_headers) == ("es", ("Language", "Language (course)"))


def test_an_import_fills_a_blank_and_never_replaces_a_requested_language(stack, write_list, run_on_stack):
    store_person(stack, BEN, language="en")
    store_person(stack, CY, language="en", is_language_requested=True)
    file = write_list("phone,idioma", *(f"{phone},Español" for phone in (ADA, BEN, CY)), "+12125550103,Declined")

    rows = parse_json_lines(run_on_stack(stack, "import", file, "--yes", "--json"))

    assert [(row["result"], row.get("language"), row["notes"]) for row in rows] == [
        ("new", "es", []),
        ("unchanged", "en", ["Kept the stored language. Use --overwrite to take the list's."]),
        ("unchanged", "en", ["Kept the language that they asked for."]),
        ("new", None, ['"Declined" is not one known language, so it is left out.']),
    ]
    run_on_stack(stack, "import", file, "--yes", "--overwrite")
    assert [get_language(stack, phone) for phone in (ADA, BEN, CY)] == [("es", False), ("es", False), ("en", True)]


def test_a_row_with_another_first_name_gives_no_language(stack, write_list, run_on_stack):
    store_person(stack, ADA, facts={"name": "Ada Okafor"})

    run_on_stack(stack, "import", write_list("phone,name,language", f"{ADA},Rosa Díaz,es"), "--yes")

    assert get_language(stack, ADA) == (None, False)


@pytest.mark.parametrize(
    ("changes", "expected_fields"),
    [
        (
            {
                "agent.yaml": lambda text: text.replace(
                    "    fields:\n", "    fields:\n      language: {about: A course}\n"
                )
            },
            {"language": "Spanish"},
        ),
        ({"templates/course.md": "---\nname: Course\n---\nYour {language} course starts soon.\n"}, {}),
    ],
)
def test_an_agents_own_field_named_language_is_not_the_persons(edit_agent, write_list, changes, expected_fields):
    file = write_list("phone,Language", f"{ADA},Spanish")

    [row] = parse_json_lines(turnline("import", file, edit_agent(MIA, changes), "--dry-run", "--json"))

    assert (row["fields"], row.get("language")) == (expected_fields, None)


def test_each_person_is_sent_the_text_that_the_dry_run_shows(stack, write_list, run_on_stack):
    store_person(stack, BEN, language="en")
    store_person(stack, CY, language="es")
    cells = {ADA: "es-MX", BEN: "Spanish", CY: "", "+12125550103": "Vietnamese"}
    file = write_list("phone,name,consent,lang", *(f"{phone},Ana,yes,{cell}" for phone, cell in cells.items()))
    arguments = ("send", file, "--template", "invite", "--channel", "sms")

    rows = parse_json_lines(run_on_stack(stack, *arguments, "--dry-run", "--json"))
    run_on_stack(stack, *arguments, "--yes")

    assert [(row["language"], row["text"]) for row in rows] == [
        ("es", SPANISH_INVITATION),
        ("en", ENGLISH_INVITATION),
    ] * 2
    assert [list_sent_texts(stack, phone) for phone in cells] == [[row["text"]] for row in rows]


def test_the_preview_shows_each_language_and_counts_the_accented_texts_segments(write_list):
    compile_bilingual_agent()
    cells = {ADA: "English", BEN: "Other", CY: "Spanish"}
    file = write_list("phone,name,consent,language", *(f"{phone},Ana,yes,{cell}" for phone, cell in cells.items()))

    output = turnline(
        "send", file, get_agent_directory(), "--template", "invite", "--channel", "sms", "--dry-run"
    ).stdout

    assert f"{ADA}, 1 segment:\n  {ENGLISH_INVITATION}" in output
    assert f"{CY}, 2 segments:\n  {SPANISH_INVITATION}" in output
    assert 'In English: 2. In Spanish: 1.\n  Row 3: "Other" is not one known language' in output
    assert "By SMS, in 4 segments." in output


def test_a_whatsapp_row_is_refused_if_its_language_has_no_approved_template(stack, write_list, run_on_stack):
    file = write_list("phone,name,consent,language", f"{ADA},Ana,yes,es", f"{BEN},Ana,yes,en")

    result = run_on_stack(
        stack, "send", file, "--template", "unapproved", "--channel", "whatsapp", "--dry-run", "--json"
    )

    assert [row.get("refused") for row in parse_json_lines(result)] == [
        'The WhatsApp template has no approved translation for "es".',
        None,
    ]
