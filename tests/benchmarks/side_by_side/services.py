"""Fake AWS endpoints on 127.0.0.1 for the workers' botocore clients. They run in the parent, so are not measured."""

import base64
import json
import re
from datetime import datetime
from http.server import BaseHTTPRequestHandler
from typing import NamedTuple
from zlib import crc32

from botocore import xform_name
from botocore.awsrequest import AWSRequest
from botocore.exceptions import ClientError
from moto.core.botocore_stubber import BotocoreStubber

from turnline.ids import generate_id
from turnline_infra.local.account import REGION
from turnline_infra.local.loopback import LoopbackServer

_JSON = {"content-type": "application/x-amz-json-1.0"}
_CANNED_RESPONSES = {
    "scheduler": '{"ScheduleArn": "arn"}',
    "sns": "<PublishResponse><PublishResult><MessageId>1</MessageId></PublishResult></PublishResponse>",
}
"""Timers and notifications are accepted and discarded, so that only the conversation's own turns run."""
_WRITES = ("PutItem", "UpdateItem", "BatchWriteItem", "TransactWriteItems", "PUT")


class Request(NamedTuple):
    service: str
    operation: str
    method: str
    path: str
    headers: dict
    body: bytes

    @property
    def bytes_written(self):
        return len(self.body) if self.operation in _WRITES else 0


def start_server(handle_request):
    """Start a server. `handle_request` takes a Request and returns a status, headers and a body."""
    server = LoopbackServer(type("Handler", (_Handler,), {"handle_aws_request": staticmethod(handle_request)}))
    server.start()
    return server


def forward_to_stack(stack, request):
    """Pass `request` to `stack`, whose DynamoDB is moto's with transactions that do not copy the table."""
    if request.service in _CANNED_RESPONSES:
        return 200, {}, _CANNED_RESPONSES[request.service]
    client = stack.aws.clients["stepfunctions" if request.service == "states" else request.service]
    try:
        status, body = (
            200,
            getattr(client, xform_name(request.operation))(**json.loads(request.body, object_hook=_decode_binary)),
        )
    except ClientError as error:
        status, body = 400, error.response | {"__type": error.response["Error"]["Code"]}
    body.pop("ResponseMetadata", None)
    return status, _JSON, json.dumps(body, default=_encode_value)


def _decode_binary(value):
    return {"B": base64.b64decode(value["B"])} if value.keys() == {"B"} else value


def _encode_value(value):
    return value.timestamp() if isinstance(value, datetime) else base64.b64encode(value).decode()


def forward_to_moto(request):
    host = f"{request.service}.{REGION}.amazonaws.com"
    sent = AWSRequest(request.method, f"https://{host}{request.path}", request.headers | {"Host": host}, request.body)
    status, headers, body = BotocoreStubber().process_request(sent.prepare())
    return status, _JSON if request.service == "dynamodb" else headers, body


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1  # Buffer the whole response, so that the client wakes once.

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        service = re.search(r"/(\w+)/aws4_request", self.headers["authorization"])[1]
        operation = self.headers.get("x-amz-target", self.command).rpartition(".")[2]
        status, headers, response_body = self.handle_aws_request(
            Request(service, operation, self.command, self.path, dict(self.headers), body)
        )
        response_body = response_body.encode() if isinstance(response_body, str) else response_body or b""
        headers = {name.lower(): value for name, value in headers.items()} | {"x-amzn-requestid": generate_id()}
        headers |= {"x-amz-crc32": crc32(response_body)} if service == "dynamodb" else {}
        self.send_response(status)
        for name, value in ({"content-length": len(response_body)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else response_body)

    do_GET = do_PUT = do_HEAD = do_DELETE = do_POST

    def handle_expect_100(self):
        super().handle_expect_100()
        self.wfile.flush()
        return True

    def log_message(self, *_):
        pass
