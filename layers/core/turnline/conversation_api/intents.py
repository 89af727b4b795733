"""Request models. Unknown keys are rejected, so a caller cannot inject history or state."""

from typing import Annotated, Literal, Self, TypeVar

from pydantic import AwareDatetime, ConfigDict, Field, ValidationError, model_validator
from pydantic.alias_generators import to_camel

from turnline.base import FrozenModel
from turnline.conversation.credentials import SessionScope
from turnline.conversation.files import MAX_ENCODED_UPLOAD_LENGTH, MAX_NAME_LENGTH
from turnline.conversation.inputs import MAX_TEXT_LENGTH
from turnline.conversation_api.errors import InvalidRequestError, RequestTooLargeError
from turnline.definition.values import Zone

MAX_BODY_LENGTH = 64 * 1024
"""In characters. It fits a text of `MAX_TEXT_LENGTH` characters with each one escaped."""
MAX_PAGE_SIZE = 100

ShortText = Annotated[str, Field(min_length=1, max_length=200)]
SequenceNumber = Annotated[int, Field(ge=0, lt=10**10)]
Limit = Annotated[int, Field(ge=1, le=MAX_PAGE_SIZE)]
ChoiceId = Annotated[str, Field(pattern=r"^[0-9]{1,10}\.", max_length=50)]
"""The id of a chip or picker. It begins with its turn's sequence number."""


class RequestModel(FrozenModel):
    model_config = ConfigDict(alias_generator=to_camel, extra="forbid", strict=True)


class Open(RequestModel):
    type: Literal["open"]
    language: str | None = Field(default=None, pattern=r"^[A-Za-z]{2,3}([-_][A-Za-z0-9]{1,8})*$", max_length=64)
    """The BCP 47 language tag of the person's device or page. It applies only while none is known for the person."""


class AnchoredIntent(RequestModel):
    anchor: ShortText


class ChipChoice(RequestModel):
    type: Literal["chip"]
    id: ChoiceId


class TimeChoice(RequestModel):
    type: Literal["time"]
    id: ChoiceId
    time: AwareDatetime


class Upload(RequestModel):
    name: str = Field(default="", max_length=MAX_NAME_LENGTH)
    data: str
    """The content, in base64."""


class Send(AnchoredIntent):
    type: Literal["send"]
    request_id: ShortText
    text: str | None = Field(default=None, max_length=MAX_TEXT_LENGTH)
    choice: Annotated[ChipChoice | TimeChoice, Field(discriminator="type")] | None = None
    file: Upload | None = None
    time_zone: Annotated[Zone, Field(max_length=64)] | None = None
    """The IANA time zone of the person's device."""
    seen: SequenceNumber | None = None
    """The last turn that was displayed when the person wrote. A typed yes does not answer a later question."""

    @model_validator(mode="after")
    def _check_text_or_choice(self) -> Self:
        if (self.text is None and self.file is None) == (self.choice is None):
            raise ValueError("give either text or a choice. A file may replace or accompany the text")
        if self.text is not None and not self.text.strip():
            raise ValueError("the text is empty")
        return self


class ReadRequestStatus(AnchoredIntent):
    type: Literal["status"]
    request_id: ShortText


class ReadSnapshot(AnchoredIntent):
    type: Literal["snapshot"]
    before: SequenceNumber | None = None
    limit: Limit = 30


class ReadEvents(AnchoredIntent):
    type: Literal["events"]
    after: SequenceNumber
    limit: Limit = MAX_PAGE_SIZE


class Interrupt(AnchoredIntent):
    type: Literal["interrupt"]
    turn: ShortText


class AttachAvatar(AnchoredIntent):
    type: Literal["attachAvatar"]
    instance: ShortText
    model: str = Field(min_length=1, max_length=500)
    """An opaque reference, which the runtime never fetches."""
    kind: Literal["2d", "3d"]


class DetachAvatar(AnchoredIntent):
    type: Literal["detachAvatar"]
    instance: ShortText


Intent = Open | Send | ReadRequestStatus | ReadSnapshot | ReadEvents | Interrupt | AttachAvatar | DetachAvatar


class IntentRequest(RequestModel):
    agent_handle: str
    intent: Intent = Field(discriminator="type")


class StartSession(RequestModel):
    account: ShortText
    scopes: tuple[SessionScope, ...] | None = Field(default=None, min_length=1)
    """Defaults to all of the application's conversation scopes."""


class RevokeSessions(RequestModel):
    account: ShortText | None = None
    token: ShortText | None = None

    @model_validator(mode="after")
    def _check_exactly_one_selector(self) -> Self:
        if (self.account is None) == (self.token is None):
            raise ValueError("give either account or token")
        return self


class VisitorRequest(RequestModel):
    agent: ShortText
    visitor: ShortText | None = None


class LinkRequest(RequestModel):
    account: ShortText
    phone: ShortText


RequestT = TypeVar("RequestT", bound=RequestModel)


def parse_request(model_class: type[RequestT], body: str | bytes) -> RequestT:
    has_file = model_class is IntentRequest and (b'"file"' in body if isinstance(body, bytes) else '"file"' in body)
    if len(body) > (limit := MAX_BODY_LENGTH + (MAX_ENCODED_UPLOAD_LENGTH if has_file else 0)):
        raise RequestTooLargeError(f"The request has {len(body)} characters, and the limit is {limit}.")
    try:
        return model_class.model_validate_json(body)
    except ValidationError as error:
        errors = error.errors(include_input=False, include_url=False)[:5]
    causes = (
        f"{'.'.join(map(str, item['loc']))[:100] or 'body'}: {item['msg'].removeprefix('Value error, ')[:300]}"
        for item in errors
    )
    raise InvalidRequestError("; ".join(causes) + ".")
