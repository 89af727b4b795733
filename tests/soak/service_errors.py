"""Each service's failures, in the form that its caller receives them."""

from botocore.exceptions import ClientError, ReadTimeoutError

from soak.tables import build_client_error
from turnline.calendar_protocol import CalendarError
from turnline.conversation.send_results import Outcome
from turnline.errors import IntegrationUnavailableError
from turnline.model_protocol import ModelUnavailable
from turnline.providers.outbound import ProviderRequestError
from turnline_infra.local.clients import Refused
from turnline_infra.local.stand_ins import rbm, twilio, whatsapp
from turnline_infra.local.walker import TaskFailed

FAILURES = (ClientError, Refused, TaskFailed)
"""The exceptions that an executed call may still raise."""
_THROTTLED_RESPONSES = {
    "twilio": twilio.TOO_MANY,
    "whatsapp": whatsapp.TOO_MANY,
    "rbm": rbm.build_error(429, "RESOURCE_EXHAUSTED"),
}
_REJECTED_RESPONSES = {
    "twilio": twilio.error(21614),
    "whatsapp": whatsapp.build_error(131026),
    "rbm": rbm.build_error(403, "PERMISSION_DENIED"),
}


def throttle_call(call, rng):
    """Fail `call` without executing it. Some services report this in a successful response."""
    is_in_response = rng.random() < 0.5
    match call.service, call.operation:
        case "lambda", _:
            raise TaskFailed("Lambda.TooManyRequestsException", "")
        case "model", _:
            raise ModelUnavailable("The model was throttled.")
        case "integration", _:
            raise IntegrationUnavailableError("The system could not be reached.")
        case "calendar", _:
            raise CalendarError("The server could not be reached.")
        case "provider", name if is_in_response:
            return _THROTTLED_RESPONSES[name].status, _THROTTLED_RESPONSES[name].body
        case "provider", _:
            raise ProviderRequestError(Outcome(kind="retry", error="The provider could not be reached."))
        case _, "transact_write_items":
            reason = "TransactionConflict" if is_in_response else "ThrottlingError"
            raise build_client_error("TransactionCanceledException", CancellationReasons=[{"Code": reason}])
        case _, "send_message_batch" if is_in_response:
            return {"Failed": [{"Id": each["Id"], "Code": "InternalError"} for each in call.request["Entries"]]}
        case _, "put_events" if is_in_response:
            return {"FailedEntryCount": 1, "Entries": [{"ErrorCode": "ThrottlingException"}]}
    raise build_client_error("ThrottlingException")


def fail_ambiguously(call, rng):
    """Fail `call` so that the caller cannot tell whether it was executed."""
    match call.service:
        case "lambda":
            raise TaskFailed("Lambda.SdkClientException", "")
        case "model":
            raise ModelUnavailable("The model timed out.")
        case "integration":
            raise IntegrationUnavailableError("The system gave no answer.", may_have_acted=bool(call.request.key))
        case "calendar":
            raise CalendarError("The server did not respond.")
        case _ if rng.random() < 0.5:
            if call.service == "provider":
                return 500, None
            raise build_client_error("InternalServerError")
        case "provider":
            raise ProviderRequestError(Outcome(kind="unknown", error="The provider gave no answer."))
    raise ReadTimeoutError(endpoint_url=call.service)


def reject_permanently(call):
    return _REJECTED_RESPONSES[call.operation].status, _REJECTED_RESPONSES[call.operation].body
