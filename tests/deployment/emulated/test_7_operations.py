"""The redrive of dead letters, and the erasure of a person."""

import json

import boto3
import pytest

from deployment.emulated_stack import (
    CUSTOMER,
    CUSTOMER_NAME,
    UK_NUMBER,
    build_invitation,
    list_timer_inputs,
    run_turnline,
    wait_until,
)
from turnline.conversation.inputs import Input, Text
from turnline.providers.routes import resolve_route
from turnline.queue import serialize_job
from turnline_infra.cli.target import load_stack_agent, open_deployed_stack

pytestmark = pytest.mark.deployment


def test_redrive_empties_every_dead_letter_queue_but_keeps_what_it_cannot_read(cloud):
    sqs, queues = boto3.client("sqs"), cloud.deployment.dead_letters
    numbers = {"live": "+12125550151", "outreach": "+12125550152", "timers": "+12125550153"}
    with open_deployed_stack("turnline") as (runtime, _):
        routes = {
            kind: resolve_route(load_stack_agent(runtime, "mia"), "sms", number) for kind, number in numbers.items()
        }
    for kind, route in routes.items():
        job = Input(agent="mia", id=kind, route=route, content=Text(text="HELP"), stamp=runtime.clock.get_timestamp())
        fifo = {} if kind == "timers" else {"MessageGroupId": job.group, "MessageDeduplicationId": job.turn_id}
        sqs.send_message(QueueUrl=queues[kind], MessageBody=serialize_job(job), **fifo)
    event = {"id": "1", "source": "crm", "time": runtime.clock.now().isoformat(), "detail-type": "Turnline Outreach"}
    sqs.send_message(
        QueueUrl=queues["events"], MessageBody=json.dumps(event | {"detail": build_invitation("2", "Owen")})
    )
    sqs.send_message(QueueUrl=queues["events"], MessageBody="not an event")
    assert "2 in events" in run_turnline("health", expected_exit_code=1)

    output = run_turnline("redrive", "--stack", "turnline", expected_exit_code=1)

    assert "live: 1 sent again\noutreach: 1 sent again\ntimers: 1 sent again\nevents: 1 sent again, 1 left\n" in output
    wait_until(lambda: all(map(cloud.get_messages_to, numbers.values())) and len(cloud.get_messages_to(UK_NUMBER)) == 2)
    assert "FIX  dead letters\n       1 in events" in run_turnline("health", expected_exit_code=1)


def test_the_console_can_erase_a_person_and_their_timers(cloud):
    person = cloud.call_console("GET", "/v1/agents/mia/people")["items"]
    (priya,) = [item for item in person if item["name"] == CUSTOMER_NAME]

    cloud.call_console("DELETE", f"/v1/agents/mia/people/{priya['id']}")

    assert CUSTOMER not in str(list_timer_inputs())
