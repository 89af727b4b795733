"""`turnline import`: loading people, consent and opt-outs from a list."""

from functools import partial

import pytest

from support.commands import parse_json_lines, turnline
from support.mia import ADA, BEN, CY, MIA
from support.outreach import list_invitations, send_invitation
from turnline.store.conversations import find_person_by_address
from turnline.store.erasure import TimerCancellation, erase_person_items
from turnline_infra.local.chat import Chat

HEADER = "phone,name,consent,email"
TYPED_FIELDS = (
    "      born:\n        about: Their date of birth\n        type: birth_date\n"
    "      points:\n        about: Their points\n        type: number\n      concern:"
)


@pytest.fixture
def import_rows(stack, run_on_stack, write_list):
    def run_import(*rows, extra_options=()):
        return parse_json_lines(
            run_on_stack(stack, "import", write_list(HEADER, *rows), "--yes", "--json", *extra_options)
        )

    return run_import


@pytest.fixture
def preview_column(edit_agent, write_list):
    """Previews one column, for an agent that has typed fields."""
    agent_directory = edit_agent(MIA, {"agent.yaml": lambda text: text.replace("      concern:", TYPED_FIELDS)})

    def run_preview(column, *cells):
        path = write_list(f"phone;{column}", *(f"21255501{number:02};{cell}" for number, cell in enumerate(cells)))
        return turnline("import", path, agent_directory, "--dry-run", "--json")

    return run_preview


def test_people_consent_and_opt_outs_are_loaded_and_nothing_is_sent(stack, import_rows):
    import_rows(f"{ADA},Ada Okafor,yes,ada@Example.com", f"{BEN},Ben,no,", f"{CY},,opted out,")
    stack.drain()

    assert find_person_by_address(stack.runtime.store, ADA).facts == {"name": "Ada Okafor", "email": "ada@example.com"}
    assert [find_person_by_address(stack.runtime.store, item).consent for item in (ADA, BEN, CY)] == [
        "granted",
        "unknown",
        "withdrawn",
    ]
    assert (stack.providers.sent, stack.events, stack.published) == ([], [], [])

    send_invitation(stack, ADA, name=None, consent=None)
    send_invitation(stack, CY)
    assert [item["text"][:7] for item in stack.providers.sent] == ["Hi Ada,"]


def test_a_list_of_bare_numbers_can_be_imported_as_opt_outs(stack, run_on_stack, write_list):
    run_on_stack(stack, "import", write_list("Phone Number", "2125550100", "2125550101"), "--opted-out", "--yes")

    assert [find_person_by_address(stack.runtime.store, item).consent for item in (ADA, BEN)] == [
        "withdrawn",
        "withdrawn",
    ]


def test_a_preview_or_a_no_writes_nothing(stack, run_on_stack, write_list):
    path = write_list(HEADER, f"{ADA},Ada,yes,")

    assert "1 new" in run_on_stack(stack, "import", path, "--dry-run").stdout
    assert run_on_stack(stack, "import", path, typed="n\n").exit_code == 1
    assert find_person_by_address(stack.runtime.store, ADA) is None


def test_an_import_must_say_which_stack_it_is_for(write_list):
    assert "--stack" in turnline("import", write_list(HEADER, f"{ADA},Ada,yes,"), "--yes").stderr


def test_repeating_an_import_writes_nothing(stack, import_rows):
    rows = [f"+121255501{number:02},Ada,{('yes', 'no', 'stop')[number % 3]}," for number in range(60)]
    import_rows(*rows)

    assert {line["result"] for line in import_rows(*reversed(rows))} == {"unchanged"}
    assert find_person_by_address(stack.runtime.store, ADA).version == 1


def test_an_import_never_overrides_an_opt_out(stack, import_rows):
    Chat(stack).say("STOP")

    import_rows(f"{ADA},Ada,yes,", extra_options=["--overwrite"])
    import_rows(f"{ADA},Ada,no,")

    assert find_person_by_address(stack.runtime.store, ADA).consent == "withdrawn"


def test_an_erased_persons_opt_out_outlives_an_import_and_a_campaign(stack, import_rows, run_on_stack, write_list):
    Chat(stack).say("STOP")
    erase_person_items(
        stack.runtime.store,
        find_person_by_address(stack.runtime.store, ADA).id,
        TimerCancellation(lambda timer: None, lambda timer: None),
        60,
        lambda files: None,
    )

    import_rows(f"{ADA},Ada,yes,")
    assert find_person_by_address(stack.runtime.store, ADA) is None

    path = write_list(HEADER, f"{ADA},Ada,yes,")
    assert "opted out" in run_on_stack(stack, "send", path, "--template", "consult_invite", "--yes").stdout
    send_invitation(stack)
    assert list_invitations(stack) == []


@pytest.mark.parametrize("known", [False, True])
def test_a_stop_that_lands_just_before_the_write_wins(stack, import_rows, known):
    if known:
        import_rows(f"{ADA},,,")
    raced = []

    def send_stop_before_write(call, proceed):
        if call.operation == "transact_write_items" and not raced:
            raced.append(True)
            Chat(stack).say("STOP")
        return proceed()

    with stack.intercept(send_stop_before_write):
        import_rows(f"{ADA},Ada,yes,", f"{BEN},Ben,yes,")

    assert [
        (item.name, item.consent) for item in map(partial(find_person_by_address, stack.runtime.store), (ADA, BEN))
    ] == [
        ("Ada", "withdrawn"),
        ("Ben", "granted"),
    ]


def test_the_same_opt_outs_again_do_not_undo_a_start_but_a_new_list_of_them_applies(stack, import_rows):
    import_rows(f"{ADA},Ada,opted out,")
    Chat(stack).say("START")

    import_rows(f"{BEN},Ben,yes,", f"{ADA},Ada,opted out,")
    assert find_person_by_address(stack.runtime.store, ADA).consent == "granted"

    import_rows(f"{BEN},Ben,opted out,", f"{ADA},Ada,opted out,")
    assert find_person_by_address(stack.runtime.store, ADA).consent == "withdrawn"


def test_stored_details_are_kept_unless_the_owner_says_otherwise(stack, import_rows):
    import_rows(f"{ADA},Ada,yes,")

    import_rows(f"{ADA},Ben Okafor,yes,ben@example.com")
    assert find_person_by_address(stack.runtime.store, ADA).facts == {"name": "Ada"}
    import_rows(f"{ADA},Ada Okafor,yes,ada@example.com")
    assert find_person_by_address(stack.runtime.store, ADA).facts == {"name": "Ada", "email": "ada@example.com"}
    import_rows(f"{ADA},Ada Okafor,yes,", extra_options=["--overwrite"])
    assert find_person_by_address(stack.runtime.store, ADA).facts == {"name": "Ada Okafor", "email": "ada@example.com"}


def test_a_family_on_one_phone_shares_an_opt_out_and_no_details(stack, import_rows):
    import_rows(f"{ADA},Ada,yes,", f"{ADA},Ben,stop,ben@example.com")

    assert (
        find_person_by_address(stack.runtime.store, ADA).facts,
        find_person_by_address(stack.runtime.store, ADA).consent,
    ) == (
        {"name": "Ada"},
        "withdrawn",
    )


def test_an_invalid_value_is_reported_and_the_opt_out_is_still_stored(stack, import_rows):
    (line,) = import_rows(f"{ADA},Ada,opted out,ada at example")

    assert line["notes"] == ['"email" is not an email address, so it is left out.']
    assert find_person_by_address(stack.runtime.store, ADA).consent == "withdrawn"


@pytest.mark.parametrize(
    ("column", "cells", "values"),
    [
        ("born", ["3/4/1990", "1985-12-25 00:00:00", "2 Jan 1971"], ["1990-03-04", "1985-12-25", "1971-01-02"]),
        ("born", ["3/4/1990", "25/12/1985"], ["1990-04-03", "1985-12-25"]),
        ("points", ["1,200", "2.50", "3.0", "1.5E+03", "about 4"], ["1200", "2.5", "3", "1500", None]),
        ("points", ["1.200", "2,5", "1 300"], ["1200", "2.5", "1300"]),
    ],
)
def test_a_column_is_read_one_way_from_top_to_bottom(preview_column, column, cells, values):
    assert [line["fields"].get(column) for line in parse_json_lines(preview_column(column, *cells))] == values


def test_dates_in_two_orders_are_refused(preview_column):
    assert (
        "day first on line 2 and the month first on line 3" in preview_column("born", "25/12/1985", "12/25/1985").stderr
    )


def test_an_opt_out_that_cannot_be_stored_is_named_as_one(write_list):
    result = turnline("import", write_list("phone,consent", "555-0100,stop", "555-0101,yes"), "--dry-run")

    assert "Row 2: This is an opt-out, and it is not stored." in result.stdout
