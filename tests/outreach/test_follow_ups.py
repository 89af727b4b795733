"""Follow-ups, and the `consent` step that marketing ones depend on. The clock starts at Monday, January 4, 9:00."""

import shutil
from datetime import timedelta

import pytest

from support.console import Console
from support.conversations import book_consultation, get_reply_text, list_fired_policies, load_chat_person
from support.mia import ADA, MIA
from support.outreach import list_invitations, list_sent_texts, make_local_time, send_invitation
from turnline.conversation.inputs import Text
from turnline_infra.compiler import CompilationError, compile_agent
from turnline_infra.local.chat import Chat

FOLLOW_UPS = """\
    follow_ups:
      - after: 2 hours
        template: thanks
      - after: 120 days
        template: consult_invite
        marketing: yes
"""
QUESTION = "May we text you offers?"
CONSENT_STEP = f"  - consent: marketing\n    ask: {QUESTION}\n    yes: Yes, text me\n"
CHANGES = {
    "agent.yaml": lambda text: text.replace("  scheduling:\n", f"  scheduling:\n{FOLLOW_UPS}"),
    "playbooks/book.md": lambda text: text.replace("  - go_to: welcome", f"{CONSENT_STEP}  - go_to: welcome"),
    "templates/thanks.md": lambda _: "---\nname: Thanks\n---\nThanks for talking to {representative}.\n",
}
MUCH_LATER = make_local_time(9, days=200)


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    copy = shutil.copytree(MIA, tmp_path_factory.mktemp("follow-ups") / "mia")
    for name, change in CHANGES.items():
        (copy / name).write_text(change((copy / name).read_text() if (copy / name).exists() else ""))
    return copy


@pytest.fixture(scope="module")
def compiled_agent(directory):
    return compile_agent(directory)


@pytest.fixture
def stack(open_stack, compiled_agent):
    return open_stack(compiled_agent)


@pytest.fixture
def console(stack):
    return Console(stack)


def list_thanks(stack):
    return list_sent_texts(stack, saying="Thanks for talking")


def book_as_staff(console, start, **fields):
    request = {"phone": ADA, "name": "Ada", "representative": "Sam", "consent": True, "start": start.isoformat()}
    result = console.ask("POST", "bookings", request | fields)
    return f"people/{result['person_id']}/bookings/{result['booking']['id']}"


def get_marketing_answer(chat):
    change = load_chat_person(chat).scoped_consents.get("marketing")
    return change and change.consent


def test_each_follow_up_is_sent_once_at_its_time_and_a_marketing_one_invites(stack, chat):
    book_consultation(chat)
    chat.say("yes")

    stack.pass_time(make_local_time(16, 29, days=1))
    assert list_thanks(stack) == []
    stack.pass_time(make_local_time(12, days=121))
    assert (list_thanks(stack), list_invitations(stack)) == (["Thanks for talking to Dana."], [])
    stack.pass_time(make_local_time(16, days=121))
    assert len(list_invitations(stack)) == 1
    assert chat.say("yes please").flow.step == "time"


@pytest.mark.parametrize("change", ["cancel", "no-show", "opt-out", "erase"])
def test_no_follow_up_is_sent_after(stack, console, chat, change):
    book_consultation(chat)
    chat.say("yes")
    person = load_chat_person(chat)
    path = f"people/{person.id}/bookings/{person.bookings[0].id}"
    if change == "cancel":
        console.ask("POST", f"{path}/cancel", {})
    stack.pass_time(make_local_time(15, days=1))
    if change == "no-show":
        console.ask("PUT", f"{path}/no-show", {"missed": True})
    elif change == "opt-out":
        chat.say("STOP")
    elif change == "erase":
        console.ask("DELETE", f"people/{person.id}")
        stack.pass_time(stack.clock.now() + timedelta(minutes=7))  # The erasure deletes each timer a second time.
        assert stack.aws.scheduler.next_due is None

    stack.pass_time(MUCH_LATER)

    assert list_thanks(stack) == list_invitations(stack) == []


def test_a_moved_visit_is_followed_up_only_at_its_new_time(stack, console):
    path = book_as_staff(console, make_local_time(11))
    console.ask("POST", f"{path}/move", {"start": make_local_time(11, days=1).isoformat()})

    stack.pass_time(make_local_time(13, days=1))
    assert list_thanks(stack) == []
    stack.pass_time(MUCH_LATER)
    assert len(list_thanks(stack)) == 1
    assert list_invitations(stack) == []  # Consent to reminders is not consent to marketing.


@pytest.mark.parametrize("is_second_missed", [False, True])
def test_two_attendees_get_one_follow_up_after_the_later_booking(stack, console, is_second_missed):
    book_as_staff(console, make_local_time(10))
    path = book_as_staff(console, make_local_time(10, 30), attendee="Leo", minutes=180)

    stack.pass_time(make_local_time(15))
    assert list_thanks(stack) == []
    console.ask("PUT", f"{path}/no-show", {"missed": is_second_missed})
    stack.pass_time(MUCH_LATER)
    assert len(list_thanks(stack)) == 1


def test_marketing_follows_only_the_latest_visit(stack, console, chat):
    book_consultation(chat)
    chat.say("yes")
    book_as_staff(console, make_local_time(11, days=14))

    stack.pass_time(make_local_time(9, days=130))
    assert (len(list_thanks(stack)), list_invitations(stack)) == (2, [])
    stack.pass_time(MUCH_LATER)
    assert len(list_invitations(stack)) == 1


def test_a_follow_up_waits_for_quiet_hours_and_uses_the_latest_channel(stack, console, chat):
    book_as_staff(console, make_local_time(12), minutes=360, channel="rcs")
    stack.pass_time(make_local_time(19))
    chat.with_(channel="sms").say("hello")
    console.ask("PUT", "pause", {"paused": True})
    stack.pass_time(make_local_time(22))
    console.ask("PUT", "pause", {"paused": False})

    stack.pass_time(make_local_time(7, 59, days=1))
    assert list_thanks(stack) == []
    stack.pass_time(make_local_time(8, 1, days=1))
    assert [each["provider"] for each in stack.providers.sent if "Thanks for talking" in each["text"]] == ["twilio"]


def test_a_closed_whatsapp_window_needs_an_approved_template(stack, chat):
    book_consultation(chat := chat.with_(channel="whatsapp"), "Wednesday at 2 with Dana")

    stack.pass_time(make_local_time(17, days=2))

    assert list_fired_policies(chat.records()[-1]) == ["whatsapp_window"]


@pytest.mark.parametrize(
    ("name", "change", "expected_policy"),
    [
        ("templates/consult_invite.md", lambda text: text.replace("Would you like", "Do you want"), "template"),
        ("agent.yaml", lambda text: text.replace("120 days", "150 days"), "scheduled"),
        ("agent.yaml", lambda text: text.replace(FOLLOW_UPS, ""), "stale_timer"),
    ],
)
def test_a_timer_obeys_the_agent_as_it_is_when_it_fires(
    open_stack, edit_agent, directory, name, change, expected_policy
):
    chat = Chat(stack := open_stack(copy := edit_agent(directory, {})))
    book_consultation(chat)
    chat.say("yes")
    (copy / name).write_text(change((copy / name).read_text()))
    stack.reload()

    stack.pass_time(make_local_time(9, days=130))

    assert list_fired_policies(chat.records()[-1]) == [expected_policy]


@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        (["Yes, text me"], "granted"),
        (["ok", "yes"], "granted"),
        (["no thanks"], "withdrawn"),
        (["ok", "ok"], None),
        (["great, thanks"], None),
        (["yes, but how often?"], None),
        (["maybe"], None),
        (["what are your hours?", "yes"], None),
    ],
)
def test_only_a_sure_answer_is_recorded_and_it_is_not_asked_again(chat, messages, expected):
    turn = book_consultation(chat)
    assert (turn.sent[-1].text, turn.flow) == (QUESTION, None)
    for message in messages:
        chat.say(message)

    assert get_marketing_answer(chat) == expected
    assert (QUESTION in get_reply_text(book_consultation(chat, "Wednesday at 2 with Dana"))) == (expected is None)


def test_a_yes_that_predates_the_question_or_comes_days_later_is_not_consent(stack, chat):
    early_yes = chat.input(Text(text="yes"))
    book_consultation(chat, "Thursday at 2 with Dana")
    stack.run(early_yes)
    stack.pass_time(stack.clock.now() + timedelta(days=2))
    chat.say("yes")

    assert get_marketing_answer(chat) is None


def test_the_evidence_is_exported_and_a_yes_permits_outreach(stack, console, chat):
    book_consultation(chat)
    person_id = chat.tap("Yes, text me").person_id
    send_invitation(stack, consent=None)

    (change,) = console.get(f"people/{person_id}/export")["consent_changes"]
    assert (change["scope"], change["how"]) == ("marketing", f'Tapped yes on rcs, in answer to: "{QUESTION}"')
    assert len(list_invitations(stack)) == 1


def test_a_no_stops_marketing_and_campaigns_but_no_other_message(stack, chat):
    book_consultation(chat)
    chat.tap("No")
    send_invitation(stack, campaign="spring")

    stack.pass_time(MUCH_LATER)

    assert (len(list_thanks(stack)), list_invitations(stack)) == (1, [])


def test_wrong_settings_are_reported(edit_agent, directory):
    extra = "      - after: 1 day\n        template: thanks\n        services: Facial\n"
    extra += "    staff_notices:\n      moved: gone\n"
    changes = {
        "agent.yaml": lambda text: text.replace(FOLLOW_UPS, FOLLOW_UPS + extra),
        "playbooks/book.md": lambda text: text.replace(CONSENT_STEP, f"{CONSENT_STEP}  - say: Bye.\n"),
        "templates/thanks.md": lambda text: text.replace("{representative}", "{coupon}"),
    }

    with pytest.raises(CompilationError) as error:
        compile_agent(edit_agent(directory, changes))

    for expected in ('no service "Facial"', "Another follow-up", '"gone"', "must be the last", "{coupon}"):
        assert expected in str(error.value)
