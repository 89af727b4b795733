"""The fake AWS services of one local stack, and the Settings that name their resources."""

from collections.abc import Callable
from functools import partial
from secrets import token_urlsafe
from typing import Any

from turnline.clock import Clock
from turnline.runtime import Runtime
from turnline.settings import Settings
from turnline_infra.blueprint.queues import LIVE, OUTREACH, QUEUES
from turnline_infra.encoder_files import get_encoder_directory
from turnline_infra.local.account import build_arn, build_resource_name
from turnline_infra.local.calls import Call, CallDispatcher
from turnline_infra.local.clients import LocalClient, Request, Response, call_backend
from turnline_infra.local.dynamodb import DynamoDB
from turnline_infra.local.journal import Journal
from turnline_infra.local.queues import FifoQueue
from turnline_infra.local.s3 import S3
from turnline_infra.local.scheduler import Scheduler
from turnline_infra.local.services import EventBus, SecretsManager, Sns, Sqs, UnavailableLambda
from turnline_infra.local.step_functions import StepFunctions


class LocalAws:
    def __init__(self, clock: Clock, journal: Journal, get_runtime: Callable[[], Runtime]) -> None:
        self.calls = CallDispatcher(get_runtime)
        self.queues = {queue.name: FifoQueue(clock, queue, journal) for queue in QUEUES}
        self.scheduler = Scheduler(clock, self.queues, journal)
        self.step_functions = StepFunctions(clock, self.calls.invoke)
        self.secrets = SecretsManager()
        self.sns = Sns()
        self.s3 = S3(clock, journal)
        self.bus = EventBus(clock, self.calls.invoke)
        self.dynamodb = DynamoDB(journal)
        self._backends: dict[str, object] = {
            "sqs": Sqs(self.queues),
            "scheduler": self.scheduler,
            "stepfunctions": self.step_functions,
            "secretsmanager": self.secrets,
            "sns": self.sns,
            "s3": self.s3,
            "events": self.bus,
            "lambda": UnavailableLambda(),
        }
        self.clients = {
            service: LocalClient(service, self.dispatch_request) for service in ("dynamodb", *self._backends)
        }
        self.settings = Settings(
            encoder_dir=get_encoder_directory(),
            main_table=build_resource_name("main"),
            turns_table=build_resource_name("turns"),
            media_bucket=S3.bucket,
            live_queue_url=self.queues[LIVE.name].url,
            outreach_queue_url=self.queues[OUTREACH.name].url,
            outreach_queue_arn=self.queues[OUTREACH.name].arn,
            timer_dead_letter_arn=build_arn("sqs", build_resource_name("timers-dead")),
            state_machine_arn=StepFunctions.arn,
            schedule_group=build_resource_name("timers"),
            schedule_role_arn=build_arn("iam", f"role/{build_resource_name('timers')}"),
            event_bus=EventBus.name,
            notifications_topic_arn=Sns.topic_arn,
            hash_key_secret=build_resource_name("hash-key"),
        )
        self.secrets.values[self.settings.hash_key_secret] = journal.get_or_create("hash_key", token_urlsafe)

    def redrive_dead_letters(self) -> dict[str, int]:
        """Move each queue's dead letters back to it, and return their count by queue name."""
        return {name: queue.redrive_dead_letters() for name, queue in self.queues.items()}

    def dispatch_request(self, service: str, operation: str, request: Request) -> Any:
        if operation == "generate_presigned_url":  # A client computes it without a request.
            return self.s3.generate_presigned_url(request)
        if service == "dynamodb":
            proceed = partial(self.dynamodb.call, operation, request)
        else:
            proceed = partial(call_backend, service, operation, request, self._backends[service])
        response: Response = self.calls.dispatch_call(Call(service, operation, request), proceed)
        return response
