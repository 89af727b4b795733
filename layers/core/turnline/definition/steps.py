"""The schemas of Flow steps. Each is identified by its verb key; `turnline.flows` executes them."""

from typing import Annotated, Literal, TypeGuard

from pydantic import Discriminator, Field, Tag

from turnline.definition.values import Definition, Id, Label, Name, NonEmptyText, OneOrMany

END = "end"
"""The target of `then`, `no_goes_to` or a branch that ends the Flow."""

NO_PHOTO = "none"
"""The value of a photo step that the person skipped."""

ValueType = Literal[
    "text",
    "name",
    "email",
    "phone",
    "number",
    "time",
    "booking",
    "service",
    "location",
    "attendee",
    "birth_date",
    "address",
    "photo",
]


class BaseStep(Definition):
    id: Id | None = None
    """The id by which other steps refer to this one. Defaults to its value name, or else its verb."""
    then: Id | None = None
    """The id of the next step. Defaults to the following step."""


class QuestionStep(BaseStep):
    phrase: bool = False
    """Let the model rephrase the question, keeping its placeholders. This costs a model call."""


class Collect(QuestionStep):
    """Ask for a value, unless the person has already given it."""

    collect: Id
    """Ask for the value with this name, unless the person has already given it."""
    ask: NonEmptyText
    """The question."""
    type: ValueType | None = None
    """By default, the type with the value's own name, or else text."""
    pattern: str | None = None
    """For text: a regular expression that the value must match, such as an order number's."""
    remember: bool = False
    """Keep the value in the Person record's field of the same name, and skip the step when it is there."""
    own_number: bool = False
    """For a phone: the value is the person's own number, so skip the step when their address is a number."""
    optional: bool = False
    """For the attendee: it is the person who texts, without a question, unless they mention someone else."""


class Option(Definition):
    value: Id
    """The value that branches, links and action inputs get."""
    label: Label
    """The text of the option's chip."""
    also: OneOrMany[Name] = ()
    """Aliases of `label`."""


class Choose(QuestionStep):
    """Ask the person to pick an option."""

    choose: Id
    """Ask the person to pick one of `options`, and store it under this name."""
    ask: NonEmptyText
    """The question."""
    options: tuple[Option, ...] = Field(min_length=2, max_length=10)
    """The options, which are shown as chips."""


class Confirm(QuestionStep):
    """Ask for a yes. Only a confirmed step lets a later one book, move, cancel or write."""

    confirm: NonEmptyText
    """Ask this question, and continue only after a yes."""
    yes: Label = "Yes"
    """The label of the yes chip."""
    no: Label = "No"
    """The label of the no chip."""
    no_goes_to: Id = END
    """The id of the step to run after a no. If that step collects a value, it asks for the value again."""


class Verify(QuestionStep):
    """Continue only if the person gives the stored date of birth."""

    verify: Literal["birth_date"]
    """Continue only if the person gives the stored date of birth."""
    ask: NonEmptyText
    """The question."""


class AskConsent(BaseStep):
    """Ask for consent, unless the person's answer is known. The Flow does not wait for the answer."""

    consent: Literal["marketing"]
    """Ask for marketing consent, unless the person's answer is known."""
    ask: NonEmptyText
    """The question."""
    yes: Label = "Yes"
    """The label of the yes chip."""
    no: Label = "No"
    """The label of the no chip."""


class Act(BaseStep):
    """Run a capability's action. Its inputs are the Flow's values of the same names, unless `inputs` gives them."""

    act: Name
    """Run this action, such as scheduling.book or integrations.NAME."""
    inputs: dict[Id, NonEmptyText] = Field(default_factory=dict)
    """The action's inputs that are not Flow values of the same name."""


class Send(BaseStep):
    """Send a template, verbatim."""

    send: Id
    """Send the template with this id."""


class Say(BaseStep):
    say: NonEmptyText
    """Send this text."""


class Outcome(BaseStep):
    outcome: Name
    """Record this result for reports."""


class Branch(BaseStep):
    """Go to a step that depends on a value."""

    branch: Id
    """Jump to a step that depends on this Flow value or People field."""
    cases: dict[str, Id] = Field(default_factory=dict)
    """The id of the step for each value. The key "" matches an empty value."""
    one_of: OneOrMany[Name] = Field(default=(), max_length=5000)
    """The values that continue with the next step. One that ends in * matches every value that begins so."""
    otherwise: Id | None = None
    """The id of the step for any other value. Defaults to the next step."""

    def is_listed(self, value: str) -> bool:
        """Return whether `value` is in `one_of`, ignoring case and spaces."""
        folded, *entries = ("".join(each.casefold().split()) for each in (value, *self.one_of))
        return bool(folded) and any(
            folded.startswith(each[:-1]) if each.endswith("*") else folded == each for each in entries
        )


class GoTo(BaseStep):
    """End the Flow and continue in a Playbook."""

    go_to: Id
    """End the Flow and continue in the Playbook with this id."""


VERBS = ("collect", "choose", "confirm", "verify", "consent", "act", "send", "say", "outcome", "branch", "go_to")


def get_step_verb(step: object) -> str | None:
    keys = step if isinstance(step, dict) else getattr(step, "__dict__", ())
    return next((verb for verb in VERBS if verb in keys), None)


Step = Annotated[
    Annotated[Collect, Tag("collect")]
    | Annotated[Choose, Tag("choose")]
    | Annotated[Confirm, Tag("confirm")]
    | Annotated[Verify, Tag("verify")]
    | Annotated[AskConsent, Tag("consent")]
    | Annotated[Act, Tag("act")]
    | Annotated[Send, Tag("send")]
    | Annotated[Say, Tag("say")]
    | Annotated[Outcome, Tag("outcome")]
    | Annotated[Branch, Tag("branch")]
    | Annotated[GoTo, Tag("go_to")],
    Discriminator(
        get_step_verb, custom_error_type="step", custom_error_message=f"A step starts with one of: {', '.join(VERBS)}"
    ),
]


def get_value_name(step: Step) -> str | None:
    """Return the name of the Flow value that `step` sets, or None."""
    if isinstance(step, Collect):
        return step.collect
    return step.choose if isinstance(step, Choose) else None


def get_value_type(step: Collect) -> str:
    """A value that is only named "address" is text, since the type also requires a postal code."""
    if step.collect == "photo" and (step.pattern or step.remember):  # Only a text can have these.
        return step.type or "text"
    is_type_name = step.collect in ValueType.__args__ and step.collect != "address"  # type: ignore[attr-defined]
    return step.type or (step.collect if is_type_name else "text")


def is_own_number_step(step: Step) -> TypeGuard[Collect]:
    return isinstance(step, Collect) and step.own_number


def get_step_id(step: Step) -> str:
    """Return the explicit or default id of `step`. Steps may share a default id if nothing refers to it."""
    return step.id or get_value_name(step) or get_step_verb(step) or ""


def get_postal_code_name(address_name: str) -> str:
    """Return the name of the value that an address step sets beside its own."""
    return "postal_code" if address_name == "address" else f"{address_name}_postal_code"
