"""The built-in reply texts, which `wording` in agent.yaml overrides.

An override may use the placeholders of the default text, and {agent}, {business} and {contact}.
"""

from turnline.definition.values import Definition, Label, NonEmptyText


class Wording(Definition):
    fallback: NonEmptyText = "Sorry, something went wrong on my side. I've told the team."
    opted_out: NonEmptyText = (
        "{business}: you are unsubscribed and will get no more messages. Reply START to resubscribe."
    )
    opted_in: NonEmptyText = "{business}: you are subscribed. Reply HELP for help or STOP to opt out."
    still_booked: NonEmptyText = "Your {appointment} was not cancelled. To change it, contact {contact}."
    how_to_opt_out: NonEmptyText = "If you want no more messages from {business}, reply STOP."
    help: NonEmptyText = (
        "{business}: for help, contact {contact}. Message and data rates may apply. Reply STOP to opt out."
    )
    web_help: NonEmptyText = "For help, contact {contact}, or ask me here."

    greeting: NonEmptyText = "Hi, this is {agent} at {business}. How can I help?"
    thanks: NonEmptyText = "Happy to help!"
    unclear: NonEmptyText = "Sorry, I didn't catch that."
    what_next: NonEmptyText = "What can I help you with?"
    dont_know: NonEmptyText = "I don't know the answer to that, sorry."
    why_we_ask: NonEmptyText = "I ask for these details so that we can handle your request."
    partial_answer: NonEmptyText = "I'm not sure about that. This is what I have:"
    go_on: NonEmptyText = "Go ahead, I'm listening."
    ask_postal_code: NonEmptyText = "And the ZIP or postal code?"
    which_subject: NonEmptyText = "Which one do you mean?"
    which_playbook: NonEmptyText = "Which of these do you need?"
    running_late: NonEmptyText = "Thanks for letting us know. I've told the team."
    note_passed_on: NonEmptyText = "I've passed that on to the team."
    language_changed: NonEmptyText = "Of course, I'll write in English."
    language_unavailable: NonEmptyText = "Sorry, I can only reply in {language}."
    untranslated: NonEmptyText = "I only have this in {language}:"
    keyword_hint: NonEmptyText = "✅ = YES, ❌ = NO"
    no_attachments: NonEmptyText = "I can only read text messages."
    photo_received: NonEmptyText = "Thanks for the photo. I've told the team."
    voice_received: NonEmptyText = "Thanks for the voice message. I can't listen to it, so I've told the team."
    file_received: NonEmptyText = "Thanks for the file. I've told the team."
    file_too_large: NonEmptyText = "Sorry, a file you sent was too large for us. Could you send a smaller one?"
    file_unsupported: NonEmptyText = "Sorry, we can't open a file you sent. Could you send it again as a photo or PDF?"
    file_unavailable: NonEmptyText = "Sorry, a file you sent didn't come through. Could you send it again?"
    photo_collected: NonEmptyText = "Thanks for the photo."
    photo_awaited: NonEmptyText = "I don't have it yet."
    skip_photo: Label = "Skip"
    reply_skip: NonEmptyText = "Reply SKIP to go on without one."
    with_photo: NonEmptyText = "with a photo"
    without_photo: NonEmptyText = "without a photo"
    offer_human: NonEmptyText = "If you'd rather talk to a person, just say so."
    human_chip: Label = "Talk to a person"

    reply_yes: NonEmptyText = "Reply YES to confirm"
    reply_number: NonEmptyText = "Reply with a number."
    choose: Label = "Choose"
    old_choice: NonEmptyText = "That was an earlier question, so I haven't acted on it."
    make_sure: NonEmptyText = "Just to be sure:"
    edit_noted: NonEmptyText = "Thanks, I have your correction."
    edit_too_late: NonEmptyText = (
        "I had already dealt with that message, so your edit hasn't changed anything. I've passed it on to the team."
    )
    waiting: NonEmptyText = "Take your time."
    abandoned: NonEmptyText = "No problem, I'll leave it there."
    declined: NonEmptyText = "No problem."
    consent_granted: NonEmptyText = "Thanks, we will. Reply STOP at any time to opt out."
    cannot: NonEmptyText = "Sorry, I can't do that here."
    unreachable: NonEmptyText = "Sorry, I couldn't reach our system just now. I've told the team, who will follow up."
    unconfirmed: NonEmptyText = (
        "Sorry, I couldn't tell whether that went through. The team will check and let you know."
    )

    may_have_gone_through: NonEmptyText = (
        "That may already have gone through. I've asked the team to check and undo it."
    )
    times_in_zone: NonEmptyText = "Times are in {zone}."
    not_free: NonEmptyText = "Sorry, I have nothing free then."
    time_taken: NonEmptyText = "Sorry, that time is no longer free."
    representative_lacks_service: NonEmptyText = "{representative} doesn't offer {services}."
    representative_unavailable: NonEmptyText = "{representative} isn't available then."
    time_past: NonEmptyText = "That time has already passed."
    no_such_date: NonEmptyText = "That date doesn't exist."
    time_unclear: NonEmptyText = "I'm not sure which day or time you mean."
    which_day: NonEmptyText = "Do you mean {days}?"
    no_times: NonEmptyText = "Sorry, I have no free times at the moment. I've told the team."
    calendar_unavailable: NonEmptyText = (
        "Sorry, I can't check the calendar for {names} just now, so I haven't booked or moved anything. "
        "I've told the team."
    )
    no_booking: NonEmptyText = "I can't find an upcoming {appointment} for you."
    no_booking_then: NonEmptyText = "I can't find one for then."
    booking_stands: NonEmptyText = "Your {appointment} is {booking}."
    also_booked: NonEmptyText = "You are already booked for {booking}, so this would be another {appointment}."
    not_changed: NonEmptyText = "Sorry, I couldn't make that change. I've told the team, who will follow up."
    change_cutoff: NonEmptyText = (
        "That {appointment} is too soon for me to change, so it stands for now. I've passed your request to the team."
    )
    your_bookings: NonEmptyText = "You have: {bookings}."
    too_many_bookings: NonEmptyText = "You have as many bookings as I can hold. Please contact {contact} for another."
    attendance_confirmed: NonEmptyText = "Thanks, we'll see you {time}."
    attendance_noted: NonEmptyText = "Thanks, that's confirmed."
    attendance_unclear: NonEmptyText = "Just to be sure: reply YES to confirm, or tell me if you can't make it."
    already_started: NonEmptyText = (
        "That {appointment} has already begun, so I can't change it. Please contact us at {contact}."
    )
    booking_changed: NonEmptyText = (
        "That {appointment} has changed since the reminder. Ask me about it, or contact {contact}."
    )
    booking_unverified: NonEmptyText = (
        "I can't check the calendar just now, so {appointment} details may be out of date. I've told the team."
    )
    retry_question: NonEmptyText = "Shall I try again?"
    already_booked: NonEmptyText = "That has already gone through. The {appointment} is {booking}."
    already_cancelled: NonEmptyText = "The {appointment} {booking} has already been cancelled."
    staff_booked: NonEmptyText = "{business}: your {appointment} is booked for {booking}. Reply STOP to opt out."
    staff_moved: NonEmptyText = "{business}: your {appointment} has been moved to {booking}."
    staff_cancelled: NonEmptyText = "{business}: your {appointment} for {booking} has been cancelled."
    staff_changed: NonEmptyText = "{business}: your bookings have changed. Ask me about it, or contact {contact}."
    not_given_there: NonEmptyText = "{service} isn't available at {location}."
    other_services: NonEmptyText = "There are {count} services in all. If yours isn't listed, tell me its name."
    not_together: NonEmptyText = "Sorry, I can't book {services} together. Let's take one at a time."
    marketing_stopped: NonEmptyText = (
        "{business}: you will get no more offers, only messages about your appointments. Reply STOP to end those too."
    )
    service_unknown: NonEmptyText = "I only recognized {service}."
    service_so_far: NonEmptyText = "I have {service} so far."
    no_past_visit: NonEmptyText = "I don't have that on record from an earlier visit."
    one_at_a_time: NonEmptyText = "I can only book one person at a time, so this is for the first."
    two_at_a_time: NonEmptyText = "I can book two people at once, so this is for the first two."
    first_attendee: NonEmptyText = "What is the first person's name?"
    other_attendee: NonEmptyText = "What is the other person's name?"
    attendee_birth_date: NonEmptyText = "What is {attendee}'s date of birth?"
    attendee_time: NonEmptyText = "{time} for {attendee}"
    myself: Label = "Myself"
    not_verified: NonEmptyText = "That doesn't match our records."

    waitlist_hint: NonEmptyText = "I can put you on the waitlist for {request}."
    waitlist_keyword_hint: NonEmptyText = "To wait for {request}, reply WAITLIST."
    waitlist_question: NonEmptyText = "Would you like that?"
    waitlist_chip: Label = "Join the waitlist"
    waitlist_which_time: NonEmptyText = "Which day or time would you like to wait for?"
    waitlist_joined: NonEmptyText = "You're on the waitlist for {request}. If a time opens up, I'll message you here."
    waitlist_move: NonEmptyText = "{request}, instead of {booking}"
    waitlist_move_private: NonEmptyText = "{request}, instead of your current {appointment}"
    waitlist_not_needed: NonEmptyText = "There's no need to wait, as I have a time free."
    waitlist_outside_hours: NonEmptyText = "That time can't be booked, so there is no waitlist for it."
    waitlist_duplicate: NonEmptyText = "You're already on the waitlist for {request}."
    waitlist_full: NonEmptyText = "I can't add another until you leave one of these waitlists: {request}."
    waitlist_status: NonEmptyText = "You're on the waitlist for {request}."
    waitlist_kept: NonEmptyText = "You're still on the waitlist for {request}."
    waitlist_empty: NonEmptyText = "You're not on the waitlist. If the time you want is taken, I can put you on it."
    waitlist_left: NonEmptyText = "You're off the waitlist for {request}."
    waitlist_offer: NonEmptyText = (
        "{business} waitlist: a time has opened up. It isn't held, so please answer within {time_limit}."
    )
    waitlist_offer_expired: NonEmptyText = (
        "Sorry, that offer has ended, and the time has been offered to the next person."
    )

    opening_hours: NonEmptyText = "Our hours are {hours}."
    location_hours: NonEmptyText = "{location} is open {hours}."
    location_address: NonEmptyText = "{location} is at {address}."
    services: NonEmptyText = "You can book {services}."
    more_services: NonEmptyText = "{count} more"
    service_price: NonEmptyText = "{service}: {price}."
    service_length: NonEmptyText = "{service} takes {length}."
    staff: NonEmptyText = "Our team includes {names}."
    representative_hours: NonEmptyText = "{representative} works {hours}."
    representative_hours_at: NonEmptyText = "{representative} works at {location} {hours}."
    representative_locations: NonEmptyText = "{representative} works at {locations}."
    representative_services: NonEmptyText = "You can book {services} with {representative}."

    missed_call: NonEmptyText = "Sorry, nobody at {business} can take your call. We'll text you or call you back."
    missed_call_withheld: NonEmptyText = (
        "Sorry, nobody at {business} can take your call. We can't see your number, so please try again later."
    )

    emergency: NonEmptyText = "If anyone is in danger, call your local emergency number now."
    handoff: NonEmptyText = "I've asked the team, and someone will reply here soon."
    handoff_closed: NonEmptyText = "The team is away right now. Someone will reply here from {time}."
    handoff_unanswered: NonEmptyText = (
        "Sorry, nobody has been able to answer yet. You can reach us at {contact}, or ask me."
    )
