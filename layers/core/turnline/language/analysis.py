"""The one interpretation of a message. Code outside a language pack queries it, and never parses the text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from enum import Enum, auto
from typing import Literal, Protocol

from turnline.conversation.confirmation import ConfirmationStrength
from turnline.conversation.time_constraint import TimeConstraint

ControlIntent = Literal["abandon", "decline", "wait", "others", "repeat", "thanks", "greeting"]
"""A message that only controls the dialogue. `decline` refuses a question; `others` requests other choices."""

SELF_ATTENDEE = "myself"
"""The attendee value for the person who is texting."""
UNNAMED_ATTENDEE = "someone else"
"""The attendee value for another person whose name has not been given."""


class TextKind(Enum):
    """What a free-text step asks for."""

    ADDRESS = auto()
    DESCRIPTION = auto()
    """What is wrong or needed, which the message that starts the Flow may already have said."""
    MESSAGE = auto()
    """Words to pass on, which may themselves be a question."""


class Completeness(Enum):
    WHOLE = auto()
    PREAMBLE = auto()
    """It only announces another message: "quick question"."""
    DANGLING = auto()
    """It stops in the middle of a sentence: "how much is"."""


class Feature(Enum):
    """A property of a message that is independent of the business."""

    QUESTION = auto()
    FACT_QUESTION = auto()
    """It asks for a price, a duration, a policy or the like."""
    REQUEST = auto()
    """It asks for something to be done, though it may be phrased as a question."""
    REFERS_BACK = auto()
    """Its subject came earlier. It has a pronoun such as "it" or "that", or only names an aspect: "what sizes?"."""
    ELLIPSIS = auto()
    """It repeats the last question for another subject: "and the wok?"."""
    NEGATION = auto()
    HESITATION = auto()
    """It begins by putting off the answer: "hang on, let me ask"."""
    ABANDONMENT = auto()
    """It drops the request, perhaps with a reason: "never mind, it works now"."""
    DISCLAIMER = auto()
    """It says what is not being asked for: "I don't want to return it"."""
    DISPLEASURE = auto()
    FAULT = auto()
    """It has a word for something that is broken or is to be installed."""
    DANGER = auto()
    """It has a word for a threat to life, such as "flames" or "unconscious"."""
    EXPLICIT_DANGER = auto()
    """It reports an emergency in a phrase that needs no score from the router: "my dad collapsed"."""
    NON_CURRENT_DANGER = auto()
    """All of it is a habitual, hypothetical, long-past or figurative `DANGER`: "I had a seizure as a child"."""
    CONDITION = auto()
    """It only supposes something: "if I have to cancel"."""
    NON_ATTENDANCE = auto()
    """It supposes that the person cancels or does not come."""
    NOT_LATE = auto()
    """It denies being late, or asks whether someone else is."""
    PRICE_LIST = auto()
    """It asks for the prices of everything."""
    NO_PREFERENCE = auto()
    """It leaves the choice to us: "either is fine"."""
    BARE_GREETING = auto()
    """It is only a word that is both a greeting and a time: "Afternoon"."""
    BARE_YES = auto()
    RETRY = auto()
    """It only asks for another attempt: "try again"."""
    THANKS = auto()
    THANKS_FOR = auto()
    """It only thanks for something, which is therefore not being asked for."""
    SIGN_OFF = auto()
    CORRECTION = auto()
    MISTAKE = auto()
    """It says that an earlier answer was wrong, and is no change of mind: "I meant the other one"."""
    WITHDRAWAL = auto()
    """It retracts a request: "I'll keep it"."""
    HUMAN_REQUEST = auto()
    HUMAN_REFUSAL = auto()
    ABOUT_AGENT = auto()
    """It asks who or what the agent is."""
    WRONG_NUMBER = auto()
    """It is addressed to a relative or a partner."""
    AUTOMATIC_REPLY = auto()
    MENTIONS_BIRTH_DATE = auto()
    MENTIONS_MESSAGES = auto()
    """It names texts or a subscription, as a bare "stop" does not."""
    MENTIONS_MEMBERSHIP = auto()
    MENTIONS_CONTACT_DETAILS = auto()
    """It names the person's number or data, or a list that holds them."""
    MENTIONS_TIME_ZONE = auto()
    """It states or asks about a time zone, with or without a clock time: "is that Eastern?"."""
    INCIDENTAL_TIME = auto()
    """Any day or time in it is not a requested time: "I'm away on Friday"."""
    WRONG_TIME = auto()
    """It says that a day or time is wrong."""
    BOOKING_REQUEST = auto()
    """It asks in so many words to book something."""
    CANCEL_VERB = auto()
    MOVE_VERB = auto()
    OWN_BOOKING = auto()
    ASKS_AVAILABILITY = auto()
    """It asks what the business has free: "what do you have Monday?"."""
    ASKS_WHEN = auto()
    """It asks when something of the person's, or a relative's, is: "what time is Leo's cleaning?"."""
    ADDITIONAL_BOOKING = auto()
    ADDITION = auto()
    """What it names is wanted besides what was named before: "and a blowout too"."""
    OTHER_PERSON = auto()
    """It mentions a relative or a friend, or asks for more than one of something."""
    THIRD_PERSON = auto()
    """It has a pronoun such as "his"."""
    REMOVAL = auto()
    """Someone or something is to be left out, or is not coming."""
    ONLY = auto()
    EVERY_BOOKING = auto()
    """It is about both or all of the person's bookings."""
    SUBSTITUTION = auto()
    """It asks to change one thing to another, or to add one."""
    NOT_AS_BEFORE = auto()
    """It rules out what an earlier visit had: "not the same person as last time"."""
    SAME_SERVICE = auto()
    """It asks for the service of an earlier visit."""
    SAME_REPRESENTATIVE = auto()
    HABIT = auto()
    """The earlier visit that it means is the usual one, and not the latest."""
    DIFFERENT_BOOKING = auto()
    """It picks another booking than the one under discussion: "no, the Friday one"."""
    WAITLIST_JOIN = auto()
    """It asks to join the waitlist, or to be told if a time opens up."""
    WAITLIST_LEAVE = auto()
    WAITLIST_STATUS = auto()
    EARLIER_TIME = auto()
    """With WAITLIST_JOIN: it asks for a time before the one that the person has or was offered."""
    OTHER_OR_WRONG = auto()
    EXCLUSION = auto()
    """It picks something by ruling out the rest: "not Leo's"."""


@dataclass(frozen=True, slots=True)
class ConfirmationAnswer:
    """The parsed reply to a yes-or-no question. `sure` is true if every word was parsed."""

    answer: Literal["yes", "no", "change", "unclear"]
    sure: bool = False
    firmness: ConfirmationStrength = field(default=ConfirmationStrength.PLAIN, compare=False)


@dataclass(frozen=True, slots=True)
class EntityMatch:
    """An entity value that was extracted from a message."""

    value: str
    sure: bool
    """The message contains `value` and no other content."""


@dataclass(frozen=True, slots=True)
class ConsentRequest:
    """A request to stop messages, to start them again, or for help."""

    kind: Literal["stop", "start", "help"]
    keyword: str | None = None
    """The keyword in lower case when the message is just that, and None for plain language."""
    may_mean_booking: bool = False
    """The keyword is no legal one, and is also the ordinary word for cancelling a booking."""
    is_marketing_only: bool = False
    """It refuses offers, and asks to keep reminders."""
    may_mean_membership: bool = False
    """It only asks to end a subscription, and does not say that it is one to messages."""


@dataclass(frozen=True, slots=True)
class LanguageRequest:
    name: str
    """The word that may be a language's name, in English and in lower case."""
    is_refusal: bool = False
    """The person says that they do not speak it, or do not want it."""
    is_lasting: bool = True
    """False for a question such as "do you speak Spanish?", which their later messages may overrule."""


@dataclass(frozen=True, slots=True)
class Proposal:
    """The booking or action that an affirmative reply would confirm."""

    start: datetime | None = None
    representative: str | None = None
    yes_label: str | None = None
    """The label of the question's yes chip, which identifies the action that is being confirmed."""


@dataclass(frozen=True, slots=True)
class BookingReference:
    """The attributes by which a person can refer to one booking."""

    names: tuple[str, ...]
    attendee_name: str | None
    is_own: bool


class MessageAnalysis(Protocol):
    """An immutable reading of one text. Each part is computed when first requested, since most turns need few."""

    @property
    def text(self) -> str:
        """For storing, and for showing to a model."""

    @property
    def search_text(self) -> str:
        """For routing and retrieval: the text in English, which is the only language that the encoder reads."""

    @property
    def normalized_text(self) -> str:
        """Letters and digits alone, in lower case, for comparing one text with another."""

    @property
    def is_tapback(self) -> bool:
        """The text is a phone's rendering of a reaction to a message that we sent."""

    @property
    def features(self) -> frozenset[Feature]: ...

    @property
    def clauses(self) -> Sequence["MessageAnalysis"]:
        """Each question, request and statement of the message, in order."""

    @property
    def unread_words(self) -> Sequence[str]:
        """The words that are no function word, pleasantry, time, representative or name of the person."""

    @property
    def control(self) -> ControlIntent | None:
        """The control intent, if it is the whole message."""

    @property
    def completeness(self) -> Completeness: ...

    @property
    def photo_answer(self) -> Literal["refusal", "sending"] | None:
        """As an answer to a request for a photo, whether the message says that none will come, or that one was sent."""

    @property
    def consent_request(self) -> ConsentRequest | None: ...

    @property
    def language_request(self) -> LanguageRequest | None: ...

    @property
    def says_more_than_opt_out(self) -> bool: ...

    @property
    def introduced_name(self) -> str | None:
        """The name in "this is Emma", at any position in the text."""

    @property
    def has_ambiguous_name(self) -> bool:
        """The message is a name that could also be read as a month or a representative."""

    @property
    def attendee(self) -> EntityMatch | None:
        """The message as the answer to who is coming: a name, or `SELF_ATTENDEE`."""

    @property
    def mentioned_attendee(self) -> str | None:
        """Who is coming, if a message about something else says so."""

    @property
    def names_several_people(self) -> bool: ...

    @property
    def rejected_words(self) -> Sequence[str]:
        """In English, the words for what is to be left out: "color" in "drop the color"."""

    @property
    def provider_question_item(self) -> str | None:
        """In English, the item whose provider is asked for: "color" in "who does color?"."""

    @property
    def conjuncts(self) -> Sequence[str]:
        """In English, the words on either side of each "and": "haircut" and "perm" in "a haircut and a perm"."""

    @property
    def attendee_list(self) -> Sequence[str]:
        """The message as an answer that names several people, each as in `party`. Otherwise it is empty."""

    @property
    def party(self) -> Sequence[str]:
        """Who a request says that it is for, in order: each a name, `SELF_ATTENDEE` or `UNNAMED_ATTENDEE`."""

    def split_by_attendee(self) -> Sequence["MessageAnalysis"]:
        """Return the part of the message about each of `party`: "a cut for me" and "a trim for Leo"."""

    @property
    def own_booking_time(self) -> TimeConstraint | None:
        """When the person says that their booking is: "cancel my Wednesday visit"."""

    def parse_time(self, anchor: datetime | None = None, zone: tzinfo | None = None) -> TimeConstraint:
        """Return the time constraint. "Later" counts from `anchor`, and `zone` replaces the business's."""

    def remove_clauses(self, clauses: Sequence["MessageAnalysis"]) -> "MessageAnalysis":
        """Return the analysis of the text without `clauses`."""

    def remove_narrative_times(self) -> "MessageAnalysis":
        """Return the analysis without the clauses whose time is no request: "it has hurt since Tuesday", "Morning!"."""

    def parse_correction(self, values: Mapping[str, str], *, is_only_value: bool = False) -> tuple[str, str] | None:
        """Return the name and the new text of the one of `values` that is corrected: "it's 181, not 118".

        If `is_only_value`, nothing else can be meant, so the new text need not resemble the old one.
        """

    def remove_long_numbers(self) -> "MessageAnalysis":
        """Return the analysis of the text without runs of five or more digits."""

    def split_move_request(self) -> tuple["MessageAnalysis", "MessageAnalysis | None"]:
        """Return the parts about the old and the new time in "move Tuesday's to Friday". Else the whole, and None."""

    def parse_confirmation(self, proposal: Proposal | None = None) -> ConfirmationAnswer: ...

    def parse_attendance(self, proposal: Proposal, zone: tzinfo, attendee_names: Sequence[str]) -> ConfirmationAnswer:
        """Return the message as the reply to a reminder of `proposal`."""

    def mentions_attendance(self, attendee_names: Sequence[str]) -> bool:
        """Return whether the message is explicitly about attending, and so answers no other question."""

    def parse_entity(self, entity_type: str) -> EntityMatch | None:
        """Return the message as a `name`, `email`, `phone`, `number`, `birth_date`, `address` or `short_answer`."""

    def match_pattern(self, pattern: str) -> EntityMatch | None: ...

    def match_choice(self, labels: Sequence[str], *, numbered: bool) -> int | None:
        """Return the index of the label that was surely picked, by its words or, if `numbered`, by its position."""

    def match_option(self, values_by_name: Mapping[str, str], *, is_answer: bool = False) -> EntityMatch | None:
        """Return the value of the one option that is named. If `is_answer`, part of its name suffices."""

    def match_option_list(self, values_by_name: Mapping[str, str]) -> list[str]:
        """Return the values of two or more options that are named together, as in "cut and color", or else none."""

    def count_mentions(self, reference: BookingReference) -> int:
        """Return how many of a booking's attributes are mentioned."""

    def has_only_mentions(self, reference: BookingReference) -> bool:
        """Return whether the message says nothing but those attributes."""

    def mentions_owner(self, name: str) -> bool:
        """Return whether something is said to be for `name`, or theirs."""

    def contains_phrase(self, phrase: str) -> bool:
        """Return whether the user-defined `phrase` occurs, allowing for inflections, typos and a few other words."""
