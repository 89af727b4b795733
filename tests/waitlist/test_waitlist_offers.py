"""A freed slot is offered to one person at a time, in order, through the ordinary confirmation and Policies."""

import pytest

from support.agent_directories import write_agent
from support.conversations import inject_failure, list_booked_times, send_staff_action
from support.waitlist import JOIN, WaitlistScenario, build_agent_files, compile_waitlist_agent
from turnline.conversation.inputs import Text
from turnline.queue import parse_job
from turnline_infra.blueprint.queues import OUTREACH
from turnline_infra.local.clients import Refused


def test_offers_go_in_order_after_a_no_and_after_the_deadline(scenario):
    chats = first, second, third = [scenario.join_waitlist(index) for index in range(3)]
    scenario.release_slot()
    assert scenario.count_offers(*chats) == [1, 0, 0]

    assert "still on the waitlist" in scenario.send_text(first, "no")
    scenario.advance_time(minutes=29)
    assert scenario.count_offers(*chats) == [1, 1, 0]

    scenario.advance_time(minutes=2)
    assert "offered to the next person" in scenario.send_text(second, "yes")
    assert scenario.send_text(third, "yes") == "Booked."
    scenario.advance_time(hours=6)
    assert scenario.count_offers(*chats) == [1, 1, 1]
    assert [list_booked_times(chat) for chat in chats] == [[], [], ["Fri 15:00 Ines"]]
    assert len(scenario.list_entries()) == 2
    assert all("Still there?" not in each["text"] for each in scenario.stack.providers.sent)


def test_a_late_yes_books_a_slot_that_nobody_else_wants(scenario):
    chat = scenario.join_waitlist(0)
    scenario.release_slot()
    scenario.advance_time(hours=2)

    assert scenario.send_text(chat, "yes") == "Booked."


def test_a_yes_after_the_slot_was_booked_elsewhere_is_told_so(scenario):
    chat, second = scenario.join_waitlist(0), scenario.join_waitlist(1)
    scenario.release_slot()
    scenario.announce_booking(scenario.open_chat(5), "08T15:00")

    assert "no longer free. You're still on the waitlist" in scenario.send_text(chat, "yes")
    assert (list_booked_times(chat), scenario.count_offers(second)) == ([], [0])


def test_an_ended_offer_is_not_asked_again(scenario):
    chat = scenario.join_waitlist(0)
    scenario.release_slot()
    scenario.advance_time(hours=1)

    assert "Shall I book" not in scenario.send_text(chat, "hello")
    scenario.send_text(chat, "yes")
    assert list_booked_times(chat) == []


_INTERRUPTIONS = {
    "opt-out": lambda scenario, chat: chat.say("STOP"),
    "handoff": lambda scenario, chat: send_staff_action(chat, "take_over"),
    "leaving": lambda scenario, chat: chat.say("take me off the waitlist"),
    "erasure": lambda scenario, chat: scenario.console.ask("DELETE", f"people/{chat.records()[0].person_id}"),
    "removal": lambda scenario, chat: scenario.console.ask(
        "DELETE", "conversations/{anchor}/waitlist/{id}".format(**scenario.list_entries()[0])
    ),
}


@pytest.mark.parametrize("is_offer_open", [False, True])
@pytest.mark.parametrize("interruption", _INTERRUPTIONS)
def test_a_person_who_cannot_answer_is_passed_over_at_once(scenario, interruption, is_offer_open):
    first, second = scenario.join_waitlist(0), scenario.join_waitlist(1)
    steps = [lambda: _INTERRUPTIONS[interruption](scenario, first), scenario.release_slot]
    for run_step in reversed(steps) if is_offer_open else steps:
        run_step()
        scenario.stack.drain()

    assert scenario.count_offers(first, second) == [int(is_offer_open), 1]


def test_quiet_hours_pass_the_offer_on_and_it_returns_in_the_morning(scenario):
    eastern, pacific = scenario.join_waitlist(0), scenario.join_waitlist(1, area_code=213)
    scenario.advance_time(hours=13)
    scenario.release_slot()
    scenario.advance_time(hours=9)
    assert scenario.count_offers(eastern, pacific) == [0, 1]

    scenario.advance_time(hours=1, minutes=5)
    assert scenario.send_text(eastern, "yes") == "Booked."


def test_a_paused_agent_offers_after_it_resumes(scenario):
    chat = scenario.join_waitlist(0)
    scenario.console.ask("PUT", "pause", {"paused": True})
    scenario.release_slot()
    scenario.advance_time(minutes=25)
    assert scenario.count_offers(chat) == [0]

    scenario.console.ask("PUT", "pause", {"paused": False})
    scenario.advance_time(minutes=11)
    assert scenario.count_offers(chat) == [1]


def test_a_slot_must_fit_the_hours_the_buffer_and_the_notice(scenario):
    later = scenario.join_waitlist(0, "waitlist for a trim on Friday after 4")
    perm = scenario.join_waitlist(1, "waitlist for a perm on Friday")
    trim = scenario.join_waitlist(2)
    scenario.release_slot(15)
    assert scenario.count_offers(later, perm, trim) == [0, 0, 1]

    scenario.send_text(trim, "yes")
    scenario.advance_time(days=4, hours=4, minutes=56)
    scenario.release_slot(16)
    assert scenario.count_offers(later, perm) == [0, 0]


def test_the_deadline_leaves_the_notice(scenario):
    chat = scenario.join_waitlist(0)
    scenario.advance_time(days=4, hours=3, minutes=50)
    scenario.release_slot()

    assert "within 10 minutes" in chat.records()[-1].sent[0].text


def test_overlapping_releases_never_offer_one_slot_to_two_people(scenario):
    first, second = (scenario.join_waitlist(index, "waitlist for a trim on Friday at 3") for index in range(2))
    scenario.release_slot()
    walk_in = scenario.open_chat(5)
    scenario.announce_booking(walk_in, "08T15:00")
    scenario.announce_booking(walk_in, "08T15:00", cancelled=True)

    assert scenario.count_offers(first, second) == [1, 0]


def test_a_waiting_move_is_a_move_and_its_old_slot_is_offered_on(scenario):
    mover = scenario.open_chat(0)
    scenario.announce_booking(mover, "07T09:00")
    assert "instead of Thursday 9:00 am" in scenario.send_text(mover, "let me know if something opens up Friday")
    second = scenario.join_waitlist(1, "waitlist for a trim on Thursday at 9am")
    scenario.release_slot()

    assert scenario.send_text(mover, "yes") == "Moved."
    assert scenario.send_text(second, "yes") == "Booked."
    assert [list_booked_times(chat) for chat in (mover, second)] == [["Fri 15:00 Ines"], ["Thu 09:00 Ines"]]
    assert scenario.list_entries() == []


def test_an_offer_waits_for_an_open_question_and_does_not_take_its_yes(scenario):
    chat = scenario.join_waitlist(0, "waitlist for a perm on Friday")
    scenario.announce_booking(chat, "07T09:00")
    chat.say("Cancel my appointment")
    scenario.release_slot(16)
    scenario.advance_time(minutes=29)
    assert scenario.count_offers(chat) == [0]

    scenario.advance_time(minutes=2)
    assert scenario.send_text(chat, "yes").startswith("Just to be sure: Perm, Friday 4:00 pm")
    assert list_booked_times(chat) == ["Thu 09:00 Ines"]
    assert scenario.send_text(chat, "yes").startswith("Booked.")


def test_a_yes_written_before_the_offer_books_nothing(scenario):
    chat = scenario.join_waitlist(0)
    early_yes = chat.input(Text(text="yes"))
    scenario.release_slot()
    scenario.stack.run(early_yes)

    assert list_booked_times(chat) == []


@pytest.mark.parametrize("after", [False, True])
@pytest.mark.parametrize("operation", ["query", "create_schedule", "start_sync_execution", "transact_write_items"])
def test_a_failure_and_a_duplicate_delivery_lose_and_repeat_nothing(scenario, operation, after):
    first, second = scenario.join_waitlist(0), scenario.join_waitlist(1)
    stack, bodies = scenario.stack, []

    def record_jobs(call, proceed):
        if call.operation == "send_message_batch":
            bodies.extend(entry["MessageBody"] for entry in call.request["Entries"])
        return proceed()

    with stack.intercept(record_jobs):
        scenario.release_slot(drain=False)
    with inject_failure(stack, operation, Refused("InternalServerError", "Try again."), after=after):
        scenario.advance_time(minutes=3)
    [body] = bodies
    stack.poller.deliver_with_retries(stack.aws.queues[OUTREACH.name], body, parse_job(body).group)
    assert scenario.count_offers(first, second) == [1, 0]

    scenario.advance_time(hours=3)
    stack.poller.deliver_with_retries(stack.aws.queues[OUTREACH.name], body, parse_job(body).group)
    assert scenario.count_offers(first, second) == [1, 1]


def test_an_offer_is_sent_although_its_courier_died_after_the_commit_and_its_job_is_not_redelivered(scenario):
    chat, stack = scenario.join_waitlist(0), scenario.stack
    scenario.release_slot(drain=False)

    def exit_after_offer(call, proceed):
        response = proceed()
        if call.operation == "start_sync_execution" and "waitlist_offer" in call.request["input"]:
            raise SystemExit
        return response

    with stack.intercept(exit_after_offer), pytest.raises(SystemExit):
        scenario.advance_time(seconds=1)
    stack.aws.queues[OUTREACH.name].messages.clear()
    scenario.advance_time(minutes=3)

    assert [each.delivery for each in chat.records()[-1].sent] == ["accepted"]


def test_a_cancellation_in_a_conversation_and_an_erasure_each_release_a_slot(scenario):
    first, second, customer = scenario.join_waitlist(0), scenario.join_waitlist(1), scenario.open_chat(5)
    scenario.release_slot()
    scenario.send_text(first, "yes")
    for text in ("Cancel my appointment", "yes"):
        scenario.send_text(first, text)
    assert scenario.send_text(second, "yes") == "Booked."

    customer.say("waitlist for a trim on Friday")
    scenario.console.ask("DELETE", f"people/{second.records()[0].person_id}")
    assert scenario.count_offers(customer) == [1]


def test_the_daily_cap_limits_offers(open_stack, tmp_path):
    agent = compile_waitlist_agent(tmp_path, "policies:\n  sends_per_day: 1\n")
    scenario = WaitlistScenario(open_stack(agent))
    chat = scenario.join_waitlist(0)
    scenario.release_slot(15)
    scenario.send_text(chat, "no")
    scenario.release_slot(16)

    assert scenario.count_offers(chat) == [1]


def test_a_cancellation_by_staff_and_a_removed_block_each_release_a_slot(scenario):
    period = {"start": "2027-01-07T09:00-05:00", "end": "2027-01-07T12:00-05:00", "representative": "Ines"}
    block = scenario.console.ask("POST", "blocks", period)
    friday, thursday = scenario.join_waitlist(0), scenario.join_waitlist(1, "waitlist for a trim on Thursday")
    booking_id = scenario.console.items("bookings")[0]["booking"]["id"]
    person_id = scenario.holder.records()[0].person_id

    scenario.console.ask("POST", f"people/{person_id}/bookings/{booking_id}/cancel", {})
    assert scenario.count_offers(friday, thursday) == [1, 0]
    scenario.console.ask("DELETE", f"blocks/{block['id']}")
    assert scenario.count_offers(friday, thursday) == [1, 1]


def test_two_attendees_are_offered_only_a_time_that_fits_both_and_the_flow_runs_to_its_end(open_stack, tmp_path):
    files = build_agent_files()
    book = files["playbooks/book.md"].replace(
        "  - collect: time", "  - collect: attendee\n    ask: Who for?\n  - collect: time"
    )
    files["playbooks/book.md"] = book.replace("say: Booked.", "collect: email\n    ask: Your email?\n  - say: Noted.")
    scenario = WaitlistScenario(open_stack(write_agent(tmp_path, files)))
    chat = scenario.open_chat(0)
    chat.say(JOIN)
    assert "Trim, Friday, Jan 8 for Leo and Mia." in scenario.send_text(chat, "Leo and Mia")
    scenario.release_slot(15)
    assert scenario.count_offers(chat) == [0]

    scenario.release_slot(16)
    assert scenario.send_text(chat, "yes") == "Your email?"
    assert list_booked_times(chat) == ["Fri 15:00 Ines", "Fri 16:00 Ines"]
    assert scenario.send_text(chat, "leo@example.com") == "Noted."
    assert scenario.list_entries() == []
