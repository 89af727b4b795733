"""boto3 clients, each created on first use and then reused."""

import threading
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import boto3

_CONNECT_TIMEOUT = 2


class AwsClients:
    def __init__(self, session: "boto3.Session | None" = None) -> None:
        """Without `session`, the credentials and the region come from the environment."""
        self._session = session
        self._clients: dict[tuple[str, int, float, str | None], Any] = {}
        self._lock = threading.Lock()  # A session cannot create two clients concurrently.

    def get_client(self, service: str, *, attempts: int = 3, read_timeout: float = 5, region: str | None = None) -> Any:
        key = service, attempts, read_timeout, region
        with self._lock:
            if key not in self._clients:
                self._clients[key] = self._create_client(*key)
            return self._clients[key]

    def _create_client(self, service: Any, attempts: int, read_timeout: float, region: str | None) -> Any:
        # Slow to import, and two of the stage functions call no AWS service.
        import boto3
        from botocore.config import Config

        config = Config(
            connect_timeout=_CONNECT_TIMEOUT,
            read_timeout=read_timeout,
            retries={"mode": "standard", "total_max_attempts": attempts},
            tcp_keepalive=True,
            # DynamoDB validates every request itself, and botocore's check of nested items is slow.
            parameter_validation=service != "dynamodb",
        )
        if service == "s3":  # A presigned link must have the origin that the console's security policy allows.
            s3_options: Any = {"addressing_style": "virtual", "us_east_1_regional_endpoint": "regional"}
            config = config.merge(Config(signature_version="s3v4", s3=s3_options))
        self._session = self._session or boto3.Session()
        return self._session.client(service, region, config=config)
