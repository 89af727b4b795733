"""The tombstone of an erased address, and the opt-out that it keeps."""

import hmac
import json
from datetime import timedelta

import pytest

from support.api_clients import account, link
from support.console import reach_confirmation, record_aws_calls
from support.erasure import erase_ada, opt_out_and_erase
from support.mia import ADA, BEN, MIA, MONDAY
from support.outreach import list_invitations, send_invitation
from support.runtimes import clear_store_caches
from support.storage import scan_tables
from turnline.base import FrozenModel
from turnline.conversation.inputs import ConsentSignal, Text
from turnline.conversation.person import Consent, Person
from turnline.delivery.courier import process_job
from turnline.ids import compute_digest
from turnline.store import counters, keys
from turnline.store.campaign_recipients import count_refusals
from turnline.store.conversations import AddressItem, find_person_by_address
from turnline.store.table import Key, execute_write, pack_item
from turnline_infra.campaigns.person_storage import mark_imported, read_address_states, was_imported, write_people
from turnline_infra.local.chat import Chat
from turnline_infra.local.stack import DeadLetterError, LocalStack
from turnline_infra.migrations.table import migrate_table


def store_unkeyed_tombstone(runtime, address):
    """Store the item that the first release left of an erased opt-out."""
    item = {"format": {"N": "1"}, "data": {"S": '{"opted_out":true,"version":2}'}, "version": {"N": "2"}}
    execute_write(runtime.store, runtime.store.main.build_put(Key(f"ADDRESS#{compute_digest(address)}").wire | item))


def test_a_tombstone_is_stored_under_an_hmac_of_the_unkeyed_digest(stack):
    opt_out_and_erase(stack)

    hash_key = stack.aws.secrets.values[stack.aws.settings.hash_key_secret]
    stored = json.dumps(scan_tables(stack.runtime))
    assert hmac.digest(hash_key.encode(), compute_digest(ADA).encode(), "sha256").hex() in stored
    assert compute_digest(ADA) not in stored
    assert hash_key not in stored


@pytest.mark.parametrize("tombstone", ["keyed", "unkeyed", "rekeyed"])
@pytest.mark.parametrize("entry_point", ["outreach", "import", "link"])
def test_an_erased_opt_out_is_honoured_at_every_entry_point(stack, tombstone, entry_point):
    if tombstone == "keyed":
        opt_out_and_erase(stack)
    else:
        store_unkeyed_tombstone(stack.runtime, ADA)
    if tombstone == "rekeyed":
        assert (migrate_table(stack.runtime.store), migrate_table(stack.runtime.store)) == (1, 0)
    stack.clock.advance(timedelta(days=399))

    if entry_point == "import":
        assert read_address_states(stack.runtime.store, [ADA])[ADA].erased_opt_out
        return
    if entry_point == "link":
        account(stack).open()
        link(stack)
    send_invitation(stack)
    assert (list_invitations(stack), find_person_by_address(stack.runtime.store, ADA).consent) == (
        [],
        Consent.WITHDRAWN,
    )


@pytest.mark.parametrize("return_path", ["message", "import"])
def test_an_erased_marketing_opt_out_is_inherited_with_its_scope(stack, return_path):
    Chat(stack, channel="whatsapp").send(ConsentSignal(granted=False, how="WhatsApp", scope="whatsapp_marketing"))
    erase_ada(stack)
    stack.clock.advance(timedelta(days=399))

    if return_path == "message":
        Chat(stack).say("START")
    else:
        write_people(
            stack.runtime.store,
            [
                (
                    read_address_states(stack.runtime.store, [ADA])[ADA],
                    Person(id="imported", addresses=(ADA,), consent=Consent.GRANTED),
                )
            ],
        )

    person = find_person_by_address(stack.runtime.store, ADA)
    assert (person.consent, person.get_consent("whatsapp_marketing")) == (Consent.GRANTED, Consent.WITHDRAWN)


def test_a_message_after_an_erasure_is_handled_when_its_send_time_is_unknown(stack):
    Chat(stack).say("hello")
    erase_ada(stack)
    chat = reach_confirmation(stack, channel="sms")
    chat.say("or Friday at 4?")

    record = stack.run(chat.input(Text(text="yes")).model_copy(update={"unverified_at": stack.clock.now()}))

    assert record.status == "completed"


@pytest.mark.parametrize("has_written_again", [False, True])
@pytest.mark.parametrize("was_handled", [False, True])
def test_an_opt_out_from_before_an_erasure_applies_only_once(stack, was_handled, has_written_again):
    chat = Chat(stack)
    chat.say("hello")
    stop = chat.input(Text(text="STOP"))
    if was_handled:
        stack.run(stop)
        chat.say("START")
    erase_ada(stack)
    if has_written_again:
        Chat(stack).say("hello")

    process_job(stack.runtime, stop)

    person = find_person_by_address(stack.runtime.store, ADA)
    assert bool(person and person.consent is Consent.WITHDRAWN) is not was_handled
    assert bool(person) is (has_written_again or not was_handled)


def test_a_second_erasure_does_not_restore_an_opt_out_that_was_lifted(stack):
    opt_out_and_erase(stack)
    Chat(stack).say("START")
    erase_ada(stack)

    send_invitation(stack)

    assert len(list_invitations(stack)) == 1


def test_a_known_persons_turn_reads_neither_the_key_nor_a_tombstone(stack, chat):
    chat.say("hello")
    clear_store_caches(stack)

    with record_aws_calls(stack) as calls:
        chat.say("what are your hours?")

    requests = json.dumps([each.request for each in calls], default=str)
    assert stack.aws.settings.hash_key_secret not in requests
    assert "ERASED#" not in requests


def test_without_the_key_no_person_is_created_or_erased(stack):
    Chat(stack).say("hello")
    del stack.aws.secrets.values[stack.aws.settings.hash_key_secret]
    clear_store_caches(stack)

    with pytest.raises(DeadLetterError):
        Chat(stack, address=BEN).say("hello")
    assert erase_ada(stack).status == 503

    assert find_person_by_address(stack.runtime.store, BEN) is None
    assert Chat(stack).say("what are your hours?").status == "completed"


def test_a_state_directory_is_rekeyed_when_it_is_opened_and_keeps_no_unkeyed_hash(tmp_path):
    with LocalStack(MIA, now=MONDAY, state=tmp_path) as stack:
        store_unkeyed_tombstone(stack.runtime, ADA)
        execute_write(stack.runtime.store, stack.runtime.store.main.build_delete(Key("MIGRATIONS", "2")))
    with LocalStack(MIA, now=MONDAY, state=tmp_path):
        pass

    assert not any(compute_digest(ADA).encode() in file.read_bytes() for file in tmp_path.iterdir())
    with LocalStack(MIA, now=MONDAY, state=tmp_path) as stack:
        assert read_address_states(stack.runtime.store, [ADA])[ADA].erased_opt_out


def test_rekeying_leaves_an_address_that_a_new_person_takes_meanwhile(stack):
    store_unkeyed_tombstone(stack.runtime, ADA)

    def write_after_scan(call, proceed):
        response = proceed()
        if call.operation == "scan":
            Chat(stack).say("START")
        return response

    with stack.intercept(write_after_scan):
        assert migrate_table(stack.runtime.store) == 0

    assert (
        stack.runtime.store.main.read(keys.build_address_key(ADA), AddressItem).person_id
        == find_person_by_address(stack.runtime.store, ADA).id
    )


def test_refused_rows_and_imported_lists_are_keyed_and_survive_rekeying(stack):
    old_row, new_row = (compute_digest("mia", "january", address) for address in (ADA, BEN))
    for pk in (f"REFUSED#{old_row}", "IMPORTED#old-fingerprint"):
        execute_write(
            stack.runtime.store,
            stack.runtime.store.main.build_put(pack_item(Key(pk), FrozenModel(), expires=MONDAY + timedelta(days=90))),
        )
    assert was_imported(stack.runtime.store, "old-fingerprint")

    assert migrate_table(stack.runtime.store) == 2
    count_refusals(stack.runtime.store, "mia", "january", [ADA, BEN])
    mark_imported(stack.runtime.store, "new-fingerprint", MONDAY)

    assert not any(unkeyed in json.dumps(scan_tables(stack.runtime)) for unkeyed in (old_row, new_row, "fingerprint"))
    assert was_imported(stack.runtime.store, "old-fingerprint") and was_imported(stack.runtime.store, "new-fingerprint")
    assert counters.sum_counts(
        stack.runtime.store.main.get_many(
            counters.build_shard_keys(counters.build_campaign_name("mia", "january"))
        ).values()
    ) == {"refused": 1}


def test_the_audit_log_keeps_no_turn_id(stack, console):
    anchor = Chat(stack).say("hello").anchor
    turn_id = console.ask("POST", f"conversations/{anchor}/reply", {"text": "Hello", "request_id": "1"})["turn"]

    erase_ada(stack)

    assert turn_id not in json.dumps(scan_tables(stack.runtime))
