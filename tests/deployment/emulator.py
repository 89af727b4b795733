"""ministack, an AWS emulator that deploys the real template and runs each function under its own role."""

import json
import os
import signal
import socket
import ssl
import subprocess
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from urllib.parse import urlsplit

import boto3
import urllib3

from support.commands import wait_until
from turnline_infra.local.account import ACCOUNT, REGION
from turnline_infra.local.loopback import LoopbackServer

MINISTACK_PYTHON = Path(__file__).parents[2] / ".venv-ministack" / "bin" / "python"
IAM_LOG_NAME = "iam.jsonl"
API_DOMAIN = ".execute-api.localhost"


def _create_certificate(directory):
    """Create a self-signed certificate, and return the paths of it, its key and a CA bundle that includes it.

    The stack's queues and the CDK's bucket deny plain HTTP, and ministack enforces that.
    """
    certificate, key, ca_bundle = directory / "server.crt", directory / "server.key", directory / "trusted.pem"
    alt_names = f"subjectAltName=IP:127.0.0.1,DNS:localhost,DNS:*{API_DOMAIN}"
    command = [
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-subj",
        "/CN=localhost",
        "-addext",
        alt_names,
    ]
    subprocess.run([*command, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    # uv and npx must still be able to reach their registries.
    system_ca_files = filter(None, (ssl.get_default_verify_paths().cafile, os.environ.get("NODE_EXTRA_CA_CERTS")))
    ca_bundle.write_bytes(b"\n".join(Path(file).read_bytes() for file in (*system_ca_files, certificate)))
    return str(certificate), str(key), str(ca_bundle)


def _create_jwks_proxy(port, ca_bundle):
    """Return an HTTP proxy that fetches only the user pools' signing keys, over TLS, from ministack on `port`.

    ministack's JWT authorizer requests them from itself over plain HTTP, even when it listens with TLS.
    """

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if not (path := urlsplit(self.path).path).endswith("/.well-known/jwks.json"):
                self.send_error(403)
                return
            with urllib3.HTTPSConnectionPool("127.0.0.1", port, ca_certs=ca_bundle) as pool:
                response = pool.request("GET", path)
            self.send_response(response.status)
            self.end_headers()
            self.wfile.write(response.data)

        def log_message(self, *_):
            pass

    return LoopbackServer(Handler)


@contextmanager
def run_emulator(directory, function_environment):
    """Start ministack and yield the environment that points an AWS client at it.

    Its Lambda functions inherit `function_environment`. Its IAM decisions are logged to IAM_LOG_NAME in `directory`.
    """
    with socket.socket() as unused_socket:
        unused_socket.bind(("127.0.0.1", 0))
        port = unused_socket.getsockname()[1]
    certificate, key, ca_bundle = _create_certificate(directory)
    client_environment = {
        **dict.fromkeys(("AWS_CA_BUNDLE", "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"), ca_bundle),
        "AWS_ENDPOINT_URL": f"https://127.0.0.1:{port}",
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_REGION": REGION,
        "AWS_DEFAULT_REGION": REGION,
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    }
    jwks_proxy = _create_jwks_proxy(port, ca_bundle)
    server_environment = {
        "http_proxy": jwks_proxy.url,
        "no_proxy": "127.0.0.1",
        "PATH": f"{MINISTACK_PYTHON.parent}{os.pathsep}{os.defpath}",
        "TMPDIR": str(directory),
        "AUTH": "true",
        "USE_SSL": "1",
        "MINISTACK_SSL_CERT": certificate,
        "MINISTACK_SSL_KEY": key,
        "MINISTACK_ACCOUNT_ID": ACCOUNT,
        "MINISTACK_HOST": "localhost",
        "GATEWAY_PORT": str(port),
        "LAMBDA_EXECUTOR": "local",
        # By default it listens on every interface and removes Docker containers.
        "BIND_HOST": "127.0.0.1",
        "SFTP_ENABLED": "0",
        "IOT_MTLS_ENABLED": "0",
        "DOCKER_HOST": f"unix://{directory}/no-docker.sock",
    }

    def is_listening():
        assert process.poll() is None, (directory / "ministack.log").read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with (directory / "ministack.log").open("w") as log:
        variables = client_environment | server_environment | function_environment
        command = [MINISTACK_PYTHON, "-P", Path(__file__).with_name("ministack_launcher.py"), directory / IAM_LOG_NAME]
        process = subprocess.Popen(command, env=variables, stdout=log, stderr=log, start_new_session=True)
        try:
            jwks_proxy.start()
            wait_until(is_listening)
            yield client_environment
        finally:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            jwks_proxy.stop()


def get_role_name(function):
    return boto3.client("lambda").get_function_configuration(FunctionName=function)["Role"].rpartition("/")[2]


@contextmanager
def deny_action(function, action, leading_key):
    """Deny `function` the DynamoDB `action` on the partitions that match the pattern `leading_key`."""
    iam, policy_key = boto3.client("iam"), {"RoleName": get_role_name(function), "PolicyName": "denied"}
    condition = {"ForAnyValue:StringLike": {"dynamodb:LeadingKeys": leading_key}}
    statement = {"Effect": "Deny", "Action": action, "Resource": "*", "Condition": condition}
    policy = {"Version": "2012-10-17", "Statement": [statement]}
    iam.put_role_policy(**policy_key, PolicyDocument=json.dumps(policy))
    try:
        yield
    finally:
        iam.delete_role_policy(**policy_key)
