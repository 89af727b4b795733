import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from soak import sabotage
from soak.__main__ import main
from soak.faults import COMMON_FAULT_KINDS, FaultRates
from soak.simulation import simulate
from soak.staff import erase_person
from soak.staff_bookings import add_busy_event
from soak.traffic import ScriptedTraffic
from support.files import PNG
from support.mia import MONDAY

RACE_OPTIONS = {"rates": FaultRates(faults=0.01, races=0.6)}
BOOKING_STEPS = ("I'd like to book a consultation", "Ada", "Tuesday at 3pm with Sam", "yes")
CONTENTION_OPTIONS = {
    "rates": FaultRates(faults=0, races=0.5, untried=0),
    "create_traffic": partial(ScriptedTraffic, steps=BOOKING_STEPS, person_count=6),
}


def test_a_short_run_injects_every_kind_of_fault_and_violates_no_invariant():
    run = simulate(1, 300, rates=FaultRates(faults=0.03, races=0.1))

    assert run.violations == []
    in_transit = {"sent twice", "sent late", "delayed in the queue", "run twice at once", "not delivered"}
    assert {*COMMON_FAULT_KINDS, *in_transit, "landed late", "repeated by the SDK", "read in part"} <= set(run.faults)
    killed = run.killed_call_sites
    assert {("decide", "model.complete"), ("record", "dynamodb.transact_write_items")} <= killed
    assert {("courier", "provider.twilio"), ("webhook", "sqs.send_message_batch")} <= killed
    entries = run.evidence.entries
    assert {entry["channel"] for entry in entries} == {"sms", "rcs", "whatsapp", "web"}
    assert {"message", "tap", "outreach", "staff", "timer"} <= {entry["kind"] for entry in entries}
    assert run.feature_counts["booked"] >= 5
    assert all(run.feature_counts[name] for name in ("opted out", "reminders", "staff bookings", "bursts"))


@pytest.mark.parametrize(
    ("profile_name", "features"),
    [
        ("salon", ("calendar event writes", "Spanish turns")),
        ("dental", ("diary writes",)),
        ("shop", ("integration reads", "integration writes")),
        ("upgrade", ("format 1 migrations", "format 1 Flows", "format 1 queue messages", "format 1 schedules")),
    ],
)
def test_each_profile_exercises_its_features_and_violates_no_invariant(profile_name, features):
    """Uses the first seed that has the features, because any runtime change alters what a seed does."""
    for seed in range(1, 8):
        run = simulate(seed, 70, profile_name=profile_name, rates=FaultRates(faults=0.01, races=0.05, untried=0.05))

        assert run.violations == []
        if all(run.feature_counts[name] for name in features):
            return
    pytest.fail(f"No seed exercised {features}.")


def test_a_seed_replays_exactly_in_another_process_and_after_other_seeds(capsys):
    simulate(1, 10)
    assert main(["--seed", "7", "--turns", "30"]) == 0
    in_process = capsys.readouterr()

    search_path = os.pathsep.join([str(Path(__file__).parents[1]), *sys.path])
    environment = os.environ | {"PYTHONPATH": search_path, "PYTHONHASHSEED": "random"}
    command = [sys.executable, "-m", "soak", "--seed", "7", "--turns", "30"]
    in_subprocess = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)

    assert "fingerprint" in in_process.err and in_subprocess.stderr == in_process.err
    figures = json.loads(in_subprocess.stdout)
    assert figures["turns"] >= 30 and figures["faults"] > 0 and figures["violations"] == 0
    assert figures["features"]["diary writes"] == 0 and "diary writes" in figures["unexercised"]


def test_the_simulations_tables_give_the_same_run_as_moto():
    assert simulate(1, 10).fingerprint == simulate(1, 10, on_moto=True).fingerprint


@pytest.mark.parametrize(
    ("remove", "options", "check"),
    [
        (sabotage.remove_version_condition, RACE_OPTIONS, "check_sequences_have_no_gaps"),
        (sabotage.remove_receipt_check, RACE_OPTIONS, "check_each_message_is_in_one_turn"),
        (sabotage.remove_slot_condition, CONTENTION_OPTIONS, "check_no_accepted_booking_overlaps"),
        (sabotage.remove_burst_timer, RACE_OPTIONS, "check_nothing_is_stuck"),
    ],
)
def test_removing_a_safeguard_is_caught(remove, options, check):
    """Uses the first seed that shows the violation, because any runtime change alters what a seed does."""

    def find_violations(seed):
        return dict(simulate(seed, 70, profile_name="mia", **options).violations)

    with remove():
        seed = next((seed for seed in range(1, 16) if check in find_violations(seed)), None)

    assert seed, "No seed violated the check."
    assert find_violations(seed) == {}


def send_time_and_yes(environment, person):
    person.device.send_text("Wednesday at 4pm with Sam")
    person.device.send_text("yes")


def send_photo(environment, person):
    person.device.send_file(PNG + person.name.encode())


def block_wednesday(environment, person):
    add_busy_event(environment, "Camila", MONDAY.replace(day=6, hour=16))


SALON_STEPS = ("I need a haircut", "Ada", "Wednesday at 3pm with Camila", block_wednesday, "yes")
RETURN_STEPS = ("I want to return something", "TT-10482", "ada@example.com", "the kettle", "It's damaged", "yes")


@pytest.mark.parametrize(
    ("remove", "profile_name", "steps", "check"),
    [
        (
            sabotage.remove_question_order_check,
            "mia",
            (*BOOKING_STEPS[:3], send_time_and_yes),
            "check_each_write_follows_a_yes",
        ),
        (
            sabotage.remove_question_order_check,
            "mia",
            (*BOOKING_STEPS[:3], "Wednesday at 4pm with Sam", "Thursday at 4pm with Sam", send_time_and_yes),
            "check_each_write_follows_a_yes",
        ),
        (sabotage.remove_calendar_check, "salon", SALON_STEPS, "check_no_accepted_booking_overlaps"),
        (sabotage.remove_write_reports, "shop", RETURN_STEPS, "check_external_writes_are_reported"),
        (sabotage.remove_reminder_timer, "mia", BOOKING_STEPS, "check_each_reminder_is_sent_or_shown"),
        (sabotage.remove_work_items, "mia", ("Talk to a person",), "check_people_who_need_staff_are_queued"),
        (sabotage.remove_file_erasure, "mia", (send_photo, erase_person), "check_nothing_of_an_erased_person_remains"),
        (
            sabotage.remove_timer_cancellation,
            "mia",
            (*BOOKING_STEPS, erase_person),
            "check_nothing_of_an_erased_person_remains",
        ),
    ],
)
def test_removing_a_safeguard_is_caught_without_faults(remove, profile_name, steps, check):
    def create_traffic(environment, network):
        environment.faults.is_enabled = False
        return ScriptedTraffic(environment, network, steps)

    def find_violated_checks():
        return set(dict(simulate(1, 0, profile_name=profile_name, create_traffic=create_traffic).violations))

    with remove():
        assert find_violated_checks() == {check}
    assert find_violated_checks() == set()
