"""The conversation API's intents: open, send, snapshot, events, interrupt, attachAvatar and detachAvatar."""

import gzip
import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path

import pytest

from support.api_clients import READ, WRITE, account, find_chip_choice, get_turn_text, ok, post_json
from support.mia import MIA
from turnline.conversation_api import dispatch
from turnline.conversation_api.sessions import get_account_address
from turnline.store.conversations import find_conversation
from turnline.store.people_queries import search_people
from turnline.store.records import read_turn
from turnline_infra import applications
from turnline_infra.local.clients import Refused

AVATAR = {"instance": "window-1", "model": "https://example.com/mia.glb", "kind": "3d"}
SAMPLES = Path(__file__).parents[2] / "events" / "conversation"


@pytest.fixture
def ada(stack):
    return account(stack).open()


def get_bookings(runtime):
    return find_conversation(runtime.store, "mia", get_account_address("ada"))[0].bookings


def run_once_before(operation, action):
    """Return an interceptor that calls `action` just before the first call of `operation`."""
    pending_actions = [action]

    def intercept_call(call, proceed):
        if call.operation == operation and pending_actions:
            pending_actions.pop()()
        return proceed()

    return intercept_call


def raise_outage():
    raise Refused("InternalServerError", "MARKER")


def test_the_first_open_greets_in_a_recorded_turn_and_other_applications_attach(stack, ada):
    other_application = account(
        stack, key=applications.register_application(stack.runtime, "kiosk", [READ, WRITE], ["mia"])
    ).open()
    viewer = account(stack, scopes=[READ]).open()

    (opening,) = viewer.turns()
    assert ada.anchor == other_application.anchor == viewer.anchor
    assert "Mia" in get_turn_text(opening)
    assert read_turn(stack.runtime.store, opening["turn"]).input.kind == "opening"


def test_an_anchor_derives_from_no_id(open_stack):
    assert account(open_stack()).open().anchor != account(open_stack()).open().anchor


def test_twenty_simultaneous_first_opens_give_one_anchor(stack):
    sessions = [account(stack) for _ in range(20)]
    read_barrier, thread_state = threading.Barrier(20, timeout=60), threading.local()

    def wait_before_write(call, proceed):
        if call.operation == "transact_write_items" and not hasattr(thread_state, "once"):
            thread_state.once = read_barrier.wait()
        return proceed()

    def open_conversation(session):  # Bypasses the local gateway, which serializes requests.
        return dispatch.dispatch_intent(
            stack.runtime, session.token, json.dumps({"agentHandle": session.handle, "intent": {"type": "open"}})
        )

    with stack.intercept(wait_before_write), ThreadPoolExecutor(20) as pool:
        anchors = {opened.anchor for opened in pool.map(open_conversation, sessions)}

    assert anchors == {sessions[0].open().anchor}
    assert len(sessions[0].turns()) == 1
    assert len(search_people(stack.runtime.store, "", 30)[0]) == 1


def test_an_open_that_failed_before_queueing_the_greeting_is_completed_by_the_next(stack):
    ada = account(stack)
    with stack.intercept(run_once_before("send_message_batch", raise_outage)):
        assert ada.call("open").status == 503

    assert len(ada.open().turns()) == 1


def test_a_request_id_gives_one_turn_and_one_content(stack, ada):
    first = ada.send("hello", requestId="1", drain=False)
    queued = ada.send("hello", requestId="1", drain=False)
    other = ada.call("send", requestId="1", text="goodbye")
    committed = account(stack).open().send("hello", requestId="1")

    assert first == queued == committed | {"status": "accepted"}
    assert (other.status, committed["status"]) == (409, "completed")
    assert [turn["text"] for turn in ada.turns()] == ["", "hello"]


def test_two_applications_do_not_share_request_ids(stack, ada):
    kiosk = account(stack, key=applications.register_application(stack.runtime, "kiosk", [READ, WRITE], ["mia"])).open()

    assert ada.send("hello", requestId="1")["turn"] != kiosk.send("hello", requestId="1")["turn"]


def test_a_send_that_the_queue_refused_is_not_shown_as_accepted_and_can_be_repeated(stack, ada):
    with stack.intercept(run_once_before("send_message_batch", raise_outage)):
        failed = ada.call("send", requestId="1", text="hello")

    assert (failed.status, "MARKER" in failed.text) == (503, False)
    assert ada.ask("snapshot")["accepted"] == []
    assert ada.call("send", requestId="1", text="other words").status == 409
    assert ada.say("hello", requestId="1")["status"] == "completed"


def test_every_surface_sees_a_turn_as_accepted_until_it_is_committed(stack, ada):
    other = account(stack).open()
    sent = ada.send("hello", drain=False)

    pending_page = other.ask("events", after=1)
    committed_page = other.ask("events", after=1)

    assert [(each["turn"], each["status"], each["text"]) for each in pending_page["accepted"]] == [
        (sent["turn"], "accepted", "hello")
    ]
    assert (pending_page["turns"], pending_page["sequence"]) == ([], 1)
    assert (
        [turn["turn"] for turn in committed_page["turns"]],
        committed_page["accepted"],
        committed_page["sequence"],
    ) == ([sent["turn"]], [], 2)


@pytest.mark.parametrize("intent", ["events", "snapshot"])
def test_a_turn_that_commits_during_a_read_is_in_that_read_exactly_once(stack, ada, intent):
    for reads_before in range(6):
        last_sequence = ada.ask("snapshot")["sequence"]
        turn, reads = ada.send("hello", drain=False)["turn"], count()

        def commit_midway(call, proceed, reads=reads, reads_before=reads_before):
            if call.service == "dynamodb" and next(reads) == reads_before:
                stack.drain()
            return proceed()

        with stack.intercept(commit_midway):
            page = ada.ask(intent, drain=False, **{"after": last_sequence} if intent == "events" else {})
        stack.drain()

        assert [each["turn"] for each in page["turns"] + page["accepted"]].count(turn) == 1


def test_a_picked_time_and_a_chip_book_it(stack, ada):
    picker = ada.reach_times()["reply"][-1]["picker"]
    question_turn = ada.say(choice={"type": "time", "id": picker["id"], "time": "2027-01-12T20:30:00Z"})
    booked = ada.tap(question_turn, "Yes, book it")

    assert (question_turn["text"], booked["text"]) == ("Tue Jan 12, 3:30 pm", "Yes, book it")
    assert [booking.start for booking in get_bookings(stack.runtime)] == [
        datetime.fromisoformat("2027-01-12T15:30-05:00")
    ]


def test_only_what_was_offered_in_this_conversation_can_be_chosen(stack, ada):
    own, others = (each.reach_times()["reply"][-1] for each in (ada, account(stack, "bo").open()))
    picker, first = own["picker"], own["chips"][0]["id"]
    invalid_choices = [
        {"type": "chip", "id": id} for id in (first + "9", "7" + first, picker["id"], others["chips"][0]["id"])
    ]
    invalid_choices += [
        {"type": "time", "id": id, "time": picker["times"][0]} for id in (first, others["picker"]["id"])
    ]
    invalid_choices += [{"type": "time", "id": picker["id"], "time": "2027-01-12T03:00:00-05:00"}]

    assert {ada.call("send", requestId="1", choice=choice).status for choice in invalid_choices} == {400}


def test_an_old_chip_does_not_answer_a_new_question(stack, ada):
    first = ada.reach_confirmation()
    ada.say("Wednesday at 11am")

    assert "Wednesday" in get_turn_text(ada.tap(first, "Yes, book it"))
    assert get_bookings(stack.runtime) == ()


def test_bad_input_is_refused_by_name_and_makes_no_turn(stack, ada):
    for intent, fields, expected_error in [
        ("open", {"history": []}, "history"),
        ("send", {"requestId": "1", "text": "hi", "history": [{"who": "agent"}]}, "history"),
        ("send", {"request_id": "1", "text": "hi"}, "requestId"),
        ("send", {"requestId": "1"}, "text or a choice"),
        ("send", {"requestId": "1", "text": " \n"}, "empty"),
        ("send", {"requestId": "1", "text": "x" * 4097}, "4096"),
        ("send", {"requestId": "1", "text": "\ud83d"}, "JSON"),
        ("send", {"requestId": "1", "choice": {"type": "chip", "id": "1.0.0", "label": "No"}}, "label"),
        ("snapshot", {"limit": 101}, "100"),
        ("events", {"after": -1}, "after"),
        ("events", {"after": 50}, "snapshot"),
        ("restore", {}, "restore"),
    ]:
        response = ada.call(intent, **fields)
        assert (response.status, expected_error in response.json()["message"]) == (400, True), response.text
    for body in ("", "[]", "{", "[" * 5000, b"\xff"):
        assert post_json(stack, "/v1/conversation", ada.token, body).status == 400
    assert post_json(stack, "/v1/conversation", ada.token, " " * 100_000).status == 413
    assert len(ada.turns()) == 1


def test_the_longest_text_arrives_whole(ada):
    assert ada.say("🙂" * 4096)["text"] == "🙂" * 4096


def test_paging_either_way_has_no_gaps_or_repeats(ada):
    for text in ("hello", "thanks", "What does a facial cost?", "Who is this?", "Good morning"):
        ada.send(text)

    for limit in (1, 2, 4, 6):
        pages = [ada.ask("events", after=0, limit=limit)]
        while pages[-1]["more"]:
            pages.append(ada.ask("events", after=pages[-1]["sequence"], limit=limit))
        backward_pages = [ada.ask("snapshot", limit=limit)]
        while backward_pages[0]["older"]:
            backward_pages.insert(0, ada.ask("snapshot", before=backward_pages[0]["older"], limit=limit))
        for page_list in (pages, backward_pages):
            assert [turn["sequence"] for page in page_list for turn in page["turns"]] == [1, 2, 3, 4, 5, 6]
            assert (len(page_list), page_list[-1]["sequence"]) == (-(-6 // limit), 6)


@pytest.mark.parametrize("hidden_sequence", [2, 3])
def test_an_entry_that_a_query_does_not_yet_see_is_never_passed_over(stack, ada, hidden_sequence):
    ada.send("hello")
    ada.send("thanks")

    def hide_entry(call, proceed):
        response = proceed()
        if call.operation == "query":
            response["Items"] = [item for item in response["Items"] if item["sk"]["S"] != f"TURN#{hidden_sequence:010}"]
        return response

    with stack.intercept(hide_entry):
        for page in (ada.ask("events", after=0), ada.ask("snapshot")):
            assert ([turn["sequence"] for turn in page["turns"]], page["sequence"]) == (
                [*range(1, hidden_sequence)],
                hidden_sequence - 1,
            )


def test_expired_history_is_passed_over(open_stack, edit_agent):
    stack = open_stack(edit_agent(MIA, {"agent.yaml": lambda text: "keep_transcripts: 1 day\n" + text}))
    account(stack).open().send("hello")
    stack.clock.advance(timedelta(days=2))
    ada = account(stack).open()

    assert [ada.ask("snapshot")[key] for key in ("turns", "sequence")] == [[], 2]
    ada.send("hello again")
    assert [turn["sequence"] for turn in ada.ask("events", after=0)["turns"]] == [3]
    assert [ada.ask("events", after=0, limit=1)[key] for key in ("turns", "sequence", "more")] == [[], 1, True]


@pytest.mark.parametrize("before", ["courier", "record"])
def test_an_interrupted_turn_commits_no_effects(stack, ada, before):
    yes = find_chip_choice(ada.reach_confirmation(), "Yes, book it")
    sent, responses = ada.send(choice=yes, requestId="yes", drain=False), []

    with stack.intercept(
        run_once_before(before, lambda: responses.append(ada.ask("interrupt", turn=sent["turn"], drain=False)))
    ):
        stack.drain()

    after = ada.ask("events", after=sent["after"])
    assert responses == [ada.send(choice=yes, requestId="yes")] == [sent | {"status": "interrupted"}]
    assert [(t["status"], t["text"], t["reply"]) for t in after["turns"]] == [("interrupted", "Yes, book it", [])]
    assert (after["accepted"], get_bookings(stack.runtime)) == ([], ())
    assert "booked" in get_turn_text(ada.say(choice=yes))


def test_an_interrupt_that_loses_the_race_says_so(stack, ada):
    sent = ada.send(choice=find_chip_choice(ada.reach_confirmation(), "Yes, book it"), drain=False)

    with stack.intercept(run_once_before("transact_write_items", stack.drain)):
        assert ada.ask("interrupt", turn=sent["turn"])["status"] == "completed"

    assert len(get_bookings(stack.runtime)) == 1


def test_only_a_turn_of_ones_own_can_be_interrupted(stack, ada):
    bob = account(stack, "bob").open()
    sent = ada.send("hello", drain=False)

    assert bob.call("interrupt", turn=sent["turn"]).status == 404
    assert ada.turns()[-1]["status"] == "completed"


def test_an_avatar_opens_nothing(stack):
    assert account(stack).call("attachAvatar", anchor="window-1", **AVATAR).status == 404
    assert search_people(stack.runtime.store, "", 30)[0] == []


def test_an_avatar_attached_during_a_turn_loses_neither(stack, ada):
    ada.send("hello", drain=False)
    with stack.intercept(run_once_before("record", lambda: ada.ask("attachAvatar", drain=False, **AVATAR))):
        stack.drain()

    snapshot = ada.ask("snapshot")
    assert (snapshot["avatar"], snapshot["sequence"]) == (AVATAR, 2)


def test_an_instance_detaches_only_its_own_avatar(ada):
    ada.ask("attachAvatar", **AVATAR)

    assert ada.ask("detachAvatar", instance="window-0")["avatar"] == AVATAR
    assert ada.ask("detachAvatar", instance="window-1")["avatar"] is None
    assert ada.ask("events", after=1)["avatar"] is None


def test_a_calendar_link_gives_the_booking_and_nothing_of_the_person(stack, ada):
    ada.tap(ada.reach_confirmation(), "Yes, book it")

    file = stack.http("GET", f"/calendar/{get_bookings(stack.runtime)[0].link}.ics")

    assert file.headers["content-type"].startswith("text/calendar")
    assert "DTSTART:20270105T190000Z" in file.text
    assert "Ada" not in file.text
    assert {stack.http("GET", f"/calendar/{name}").status for name in ("0.ics", ".ics", "x" * 3000 + ".ics", "0")} == {
        404
    }


def test_the_sample_requests_are_accepted(stack, ada):
    turn = ada.send("I'd like to book a consultation")["turn"]
    ada.say("Ada Lovelace")
    offer = ada.say("(212) 555-0142")["reply"][-1]
    placeholders = {"HANDLE": ada.handle, "ANCHOR": ada.anchor, "TURN": turn}
    placeholders |= {"CHIP": offer["chips"][0]["id"], "PICKER": offer["picker"]["id"]}
    routes = {"session": "/v1/sessions", "link": "/v1/links", "visitor": "/v1/visitors"}
    routes |= dict.fromkeys(("revoke_session", "revoke_account_sessions"), "/v1/sessions/revoke")
    samples = sorted(SAMPLES.glob("*.json"))

    assert samples
    for sample in samples:
        body = re.sub("|".join(placeholders), lambda name: placeholders[name[0]], sample.read_text())
        route = routes.get(sample.stem)
        ok(post_json(stack, route or "/v1/conversation", stack.app_key if route else ada.token, body, origin=stack.url))


def test_the_chats_script_is_sent_once_and_only_for_an_agent_with_a_web_channel(open_stack, edit_agent):
    stack = open_stack([MIA, edit_agent(MIA, {"agent.yaml": lambda text: "id: noor\n" + text.replace("  web:\n", "")})])
    uncompressed = stack.http("GET", "/chat/mia.js")

    assert gzip.decompress(stack.http("GET", "/chat/mia.js", {"accept-encoding": "gzip"}).body) == uncompressed.body
    assert stack.http("GET", "/chat/mia.js", {"if-none-match": uncompressed.headers["etag"]}).status == 304
    assert {stack.http("GET", f"/chat/{name}").status for name in ("noor", "noor.js", "chat.css", "a/mia.js")} == {404}
    assert [each["agent"] for each in account(stack).granted["agents"]] == ["mia"]
