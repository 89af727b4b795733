"""Fakes of the SQS, Secrets Manager, Lambda, SNS and EventBridge operations in use, with AWS's limits."""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any

from turnline.clock import Clock
from turnline.ids import generate_id
from turnline_infra.blueprint.rules import RULES
from turnline_infra.local.account import ACCOUNT, REGION, build_arn, build_resource_name
from turnline_infra.local.clients import Refused, Request, Response
from turnline_infra.local.queues import FifoQueue

MAX_BATCH = 10
MAX_BYTES = 1024 * 1024
_SQS_ID = re.compile(r"[!-~]{1,128}")
_SQS_INVALID_CHARACTERS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Sqs:
    def __init__(self, queues: Mapping[str, FifoQueue]) -> None:
        self._by_url = {queue.url: queue for queue in queues.values()}

    def send_message(self, request: Request) -> Response:
        body, group = request["MessageBody"], request.get("MessageGroupId", "")
        deduplication_id = request.get("MessageDeduplicationId")
        if _SQS_INVALID_CHARACTERS.search(body):
            raise Refused("InvalidMessageContents", "The message has characters that SQS does not allow.")
        if not 0 < len(body.encode()) <= MAX_BYTES or request.get("DelaySeconds"):
            raise Refused("InvalidParameterValue", "A FIFO message has from 1 byte to 1 MiB, and no delay.")
        if not (_SQS_ID.fullmatch(group) and _SQS_ID.fullmatch(deduplication_id or "-")):
            raise Refused("InvalidParameterValue", "A group or deduplication id has 1 to 128 ASCII characters.")
        return {"MessageId": self._get_queue(request).send(body, group, deduplication_id).id}

    def send_message_batch(self, request: Request) -> Response:
        entries = request["Entries"]
        self._get_queue(request)
        if not 0 < len(entries) <= MAX_BATCH:
            raise Refused("TooManyEntriesInBatchRequest" if entries else "EmptyBatchRequest", "Send 1 to 10 entries.")
        if len({entry["Id"] for entry in entries}) < len(entries):
            raise Refused("BatchEntryIdsNotDistinct", "Two entries have one id.")
        if sum(len(entry["MessageBody"].encode(errors="replace")) for entry in entries) > MAX_BYTES:
            raise Refused("BatchRequestTooLong", "A batch has at most 1 MiB.")
        response: Response = {"Successful": [], "Failed": []}
        for entry in entries:
            try:
                response["Successful"].append({"Id": entry["Id"], **self.send_message(request | entry)})
            except Refused as error:
                response["Failed"].append({"Id": entry["Id"], "SenderFault": True, "Code": error.code})
        return response

    def change_message_visibility(self, request: Request) -> Response:
        if not self._get_queue(request).change_visibility(request["ReceiptHandle"], request["VisibilityTimeout"]):
            raise Refused("ReceiptHandleIsInvalid", "That message is not in flight.")
        return {}

    def _get_queue(self, request: Request) -> FifoQueue:
        if request["QueueUrl"] not in self._by_url:
            raise Refused("QueueDoesNotExist", "There is no such queue.")
        return self._by_url[request["QueueUrl"]]


class SecretsManager:
    def __init__(self) -> None:
        self.values: dict[str, str] = {}
        """Secret values by full name."""

    def get_secret_value(self, request: Request) -> Response:
        name = request["SecretId"]
        if name not in self.values:
            raise Refused("ResourceNotFoundException", "There is no such secret.")
        return {"Name": name, "SecretString": self.values[name]}


class UnavailableLambda:
    """Rejects every invocation: an integration may name a function in the user's AWS account."""

    def invoke(self, request: Request) -> Response:
        raise Refused("ResourceNotFoundException", "A local stack has none of the owner's own functions.")


class Sns:
    topic_arn = build_arn("sns", build_resource_name("notifications"))

    def __init__(self) -> None:
        self.published: list[Request] = []

    def publish(self, request: Request) -> Response:
        if request.get("TopicArn") != self.topic_arn:
            raise Refused("NotFound", "There is no such topic.")
        if not re.fullmatch(r"[^\x00-\x1f]{1,99}", request.get("Subject", "-")):
            raise Refused("InvalidParameter", "A subject is one line of under 100 characters.")
        self.published.append(request)
        return {"MessageId": generate_id()}


class EventBus:
    """Invokes a rule's function before the put returns, so an accepted event is never only in memory."""

    name = build_resource_name("bus")

    def __init__(self, clock: Clock, invoke: Callable[[str, Any], Any]) -> None:
        self.clock = clock
        self._invoke = invoke
        self.events: list[dict[str, Any]] = []
        """The events that functions have put, in the format that a rule's target receives."""

    def put_events(self, request: Request) -> Response:
        if len(request["Entries"]) > MAX_BATCH:
            raise Refused("ValidationException", "Put at most 10 events.")
        results = []
        for entry in request["Entries"]:
            if not {"Source", "DetailType", "Detail"} <= entry.keys():
                results.append({"ErrorCode": "InvalidArgument"})
            elif entry.get("EventBusName", "").rpartition("/")[2] != self.name:
                raise Refused("ResourceNotFoundException", "There is no such event bus.")
            else:
                self.events.append(event := self.put(entry["Source"], entry["DetailType"], json.loads(entry["Detail"])))
                results.append({"EventId": event["id"]})
        return {"FailedEntryCount": sum("ErrorCode" in result for result in results), "Entries": results}

    def put(self, source: str, detail_type: str, detail: Any) -> dict[str, Any]:
        event: Any = {
            "version": "0",
            "id": generate_id(),
            "detail-type": detail_type,
            "source": source,
            "account": ACCOUNT,
            "time": self.clock.now().strftime("%Y-%m-%dT%H:%M:%SZ"),
            "region": REGION,
            "resources": [],
            "detail": detail,
        }
        for rule in RULES:
            if all(event.get(field) in values for field, values in rule.pattern.items()):
                self._invoke(rule.function, event)
        return dict(event)
