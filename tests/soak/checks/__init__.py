"""The invariants. Each check reads the Evidence and yields a description of every violation."""

from soak.checks.authorization import check_each_write_follows_a_yes
from soak.checks.bookings import (
    check_bookings_match_confirmations,
    check_external_writes_are_reported,
    check_no_accepted_booking_overlaps,
)
from soak.checks.consent import check_no_marketing_follows_a_marketing_stop, check_nothing_follows_an_opt_out
from soak.checks.delivery import check_each_send_arrives_once_or_is_shown
from soak.checks.erasure import check_nothing_of_an_erased_person_remains
from soak.checks.reminders import check_each_reminder_is_sent_or_shown
from soak.checks.turns import (
    check_each_message_is_in_one_turn,
    check_nothing_crashes,
    check_nothing_is_stuck,
    check_sequences_have_no_gaps,
)
from soak.checks.work_queue import check_people_who_need_staff_are_queued

CHECKS = (
    check_each_message_is_in_one_turn,
    check_each_write_follows_a_yes,
    check_no_accepted_booking_overlaps,
    check_bookings_match_confirmations,
    check_external_writes_are_reported,
    check_each_reminder_is_sent_or_shown,
    check_people_who_need_staff_are_queued,
    check_nothing_of_an_erased_person_remains,
    check_nothing_follows_an_opt_out,
    check_no_marketing_follows_a_marketing_stop,
    check_sequences_have_no_gaps,
    check_nothing_is_stuck,
    check_each_send_arrives_once_or_is_shown,
    check_nothing_crashes,
)


def find_violations(evidence):
    """Return the check name and description of each violation in `evidence`."""
    return [(check.__name__, sentence) for check in CHECKS for sentence in check(evidence)]
