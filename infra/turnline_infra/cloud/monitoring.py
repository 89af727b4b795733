"""Alarms and the dashboard. docs/guides/operations.md has the runbook for each alarm."""

from aws_cdk import Duration
from aws_cdk import aws_cloudwatch as cloudwatch
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_stepfunctions as states
from aws_cdk.aws_cloudwatch_actions import SnsAction
from constructs import Construct

from turnline_infra.cloud.api import Api
from turnline_infra.cloud.queues import Queues
from turnline_infra.cloud.topics import Topics

_FIVE_MINUTES = Duration.minutes(5)


class Monitoring(Construct):
    def __init__(
        self,
        scope: Construct,
        name: str,
        topics: Topics,
        api: Api,
        queues: Queues,
        machine: states.StateMachine,
        functions: dict[str, lambda_.Function],
    ) -> None:
        super().__init__(scope, "Monitoring")
        self._name = name
        self._action = SnsAction(topics.alarms)
        self._alarms: list[cloudwatch.Alarm] = []
        # Stack names cannot contain a slash, so this prefix never matches another stack's alarms.
        self.alarm_prefix = f"{name}/"

        dead_letter_counts = {
            kind: queue.metric_approximate_number_of_messages_visible() for kind, queue in queues.dead_letters.items()
        }
        ages = {kind: queue.metric_approximate_age_of_oldest_message() for kind, queue in queues.work.items()}
        failed_turns, fallbacks, failed_sends = map(
            self._create_custom_metric, ("FailedTurns", "ModelFallbacks", "FailedSends")
        )
        api_errors = api.http.metric_server_error(statistic="Sum")

        for kind, metric in dead_letter_counts.items():
            self._add_alarm(f"dead-letters-{kind}", metric, 1, "Messages were set aside. Fix the cause, then redrive.")
        self._add_alarm("queue-age-live", ages["live"], 60, "A customer has waited a minute for a reply.")
        self._add_alarm("queue-age-outreach", ages["outreach"], 3600, "A reminder or campaign message is an hour late.")
        self._add_alarm("failed-turns", failed_turns, 1, "A turn failed, and the person got the fallback line.")
        self._add_alarm("model-fallbacks", fallbacks, 1, "The built-in decider answered in place of the model.")
        self._add_alarm("failed-sends", failed_sends, 1, "A provider refused a message for good.")
        failed_alerts = topics.alerts.metric_number_of_notifications_failed()
        self._add_alarm("failed-alerts", failed_alerts, 1, "An alert to staff could not be delivered.")
        invalid_events = self._create_custom_metric("InvalidEvents")
        self._add_alarm("invalid-events", invalid_events, 1, "Another system sent an event that could not be used.")
        self._add_alarm(
            "api-errors", api_errors, 1, "The API answered 5xx, so a provider's message may have been refused."
        )

        graphs = {
            "Turns": [machine.metric_succeeded(label="Runs"), failed_turns, fallbacks, failed_sends],
            "A turn's time, ms": [
                machine.metric_time(statistic=statistic, label=statistic) for statistic in ("p50", "p99")
            ],
            "Oldest waiting message, s": [metric.with_(label=kind) for kind, metric in ages.items()],
            "Dead letters": [metric.with_(label=kind) for kind, metric in dead_letter_counts.items()],
            "API": [api.http.metric_count(statistic="Sum"), api.http.metric_client_error(statistic="Sum"), api_errors],
            "Function errors": [
                function.metric_errors(label=function_name) for function_name, function in functions.items()
            ],
            "Function throttles": [
                function.metric_throttles(label=function_name) for function_name, function in functions.items()
            ],
        }
        dashboard = cloudwatch.Dashboard(self, "Dashboard")
        dashboard.add_widgets(cloudwatch.AlarmStatusWidget(alarms=self._alarms, title=name, width=24))
        dashboard.add_widgets(
            *(cloudwatch.GraphWidget(title=title, left=metrics, width=12) for title, metrics in graphs.items())
        )

    def _create_custom_metric(self, metric: str) -> cloudwatch.Metric:
        return cloudwatch.Metric(
            namespace="Turnline", metric_name=metric, dimensions_map={"service": self._name}, statistic="Sum"
        )

    def _add_alarm(self, name: str, metric: cloudwatch.Metric, threshold: int, description: str) -> None:
        alarm = metric.with_(period=_FIVE_MINUTES).create_alarm(
            self,
            name,
            alarm_name=self.alarm_prefix + name,
            alarm_description=f"{description} See {name} in Turnline's docs/guides/operations.md.",
            threshold=threshold,
            evaluation_periods=1,
            treat_missing_data=cloudwatch.TreatMissingData.NOT_BREACHING,
        )
        alarm.add_alarm_action(self._action)
        self._alarms.append(alarm)
