"""DynamoDB items and requests. A value is stored as one JSON attribute, which is cheaper to send than a map."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, TypeVar
from zlib import crc32

from botocore.exceptions import BotoCoreError, ClientError

from turnline.agents import AgentCatalog
from turnline.aws.clients import AwsClients
from turnline.aws.secrets import Secrets
from turnline.base import JsonModel
from turnline.clock import Clock
from turnline.errors import Transient, WriteConflictError
from turnline.ids import generate_id
from turnline.settings import Settings
from turnline.store.compression import decode_data, encode_data
from turnline.store.schema import FORMAT_VERSION

Item = dict[str, dict[str, Any]]
Write = dict[str, dict[str, Any]]
"""One action of a transaction."""
ModelT = TypeVar("ModelT", bound=JsonModel)

SHARD_COUNT = 8
"""The number of partitions per list. Each supports 1,000 writes per second."""
_PERMANENT_ERROR_CODES = frozenset({"ValidationException", "AccessDeniedException", "ResourceNotFoundException"})


class Key(NamedTuple):
    pk: str
    sk: str = "-"

    @property
    def wire(self) -> Item:
        return {"pk": {"S": self.pk}, "sk": {"S": self.sk}}


@dataclass
class AddressOwnerHint:
    """The owner of an address when it was last read. It is only a hint, which the next read verifies."""

    person_id: str | None = None
    last_turn_id: str | None = None
    """The last turn that this process loaded for the address. Its receipt shows whether its question was sent."""


@dataclass
class PollHint:
    """The anchor and the keys that a session last read. It only predicts reads, and authorises nothing."""

    anchor: str | None = None
    keys: frozenset[Key] = frozenset()


class Store:
    """One stack's tables, and the dependencies and caches of the functions in this package."""

    def __init__(
        self, settings: Settings, aws: AwsClients, clock: Clock, secrets: Secrets, agents: AgentCatalog
    ) -> None:
        self.main = Table(self, settings.main_table)
        self.turns = Table(self, settings.turns_table)
        self.media_bucket = settings.media_bucket
        self.clock = clock
        self.agents = agents
        """Reads apply each agent's `keep_transcripts`."""
        self.spend_cache: dict[str, tuple[int, float]] = {}
        """By agent: the period in which its spend was last read, and the amount."""
        self.get_owner_hint: Callable[[Key], AddressOwnerHint] = lru_cache(50_000)(lambda key: AddressOwnerHint())
        self.get_poll_hint: Callable[[str], PollHint] = lru_cache(10_000)(lambda token_digest: PollHint())
        self.saved_flow_digests: set[str] = set()
        self.content_id_cache: dict[str, dict[str, str]] = {}
        """The ids of content templates, by `TemplatedContent.digest` and then by provider account."""
        self._aws = aws
        self._secrets = secrets
        self._hash_key_secret = settings.hash_key_secret

    @property
    def dynamodb(self) -> Any:
        return self._aws.get_client("dynamodb")

    @property
    def s3(self) -> Any:
        return self._aws.get_client("s3")

    @cached_property
    def hash_key(self) -> bytes:
        """The stack's hash key, which never changes. Raises Transient, which is not cached, if it is unreadable."""
        if not (value := self._secrets.fetch_secret(self._hash_key_secret)):
            raise Transient("Secrets Manager: the secret in TURNLINE_HASH_KEY_SECRET is missing. Restore it.")
        return value.encode()


def get_item_key(item: Item) -> Key:
    return Key(item["pk"]["S"], item["sk"]["S"])


def format_sortable_time(at: datetime) -> str:
    return at.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%f")


def build_list_attributes(key: Key, name: str, rank: str, tags: Iterable[str] = ()) -> Item:
    """Return the index attributes that add the item at `key` to the list `name`, sorted by `rank`."""
    item: Item = {"list": {"S": f"{name}#{crc32(key.pk.encode()) % SHARD_COUNT}"}, "rank": {"S": rank}}
    if unique := sorted(set(tags)):
        item["tags"] = {"SS": unique}
    return item


def pack_item(key: Key, value: JsonModel, *, expires: datetime | None = None, attributes: Item | None = None) -> Item:
    data = encode_data(value.model_dump_json(exclude_none=True))
    item = key.wire | {"format": {"N": str(FORMAT_VERSION)}, "data": data}
    if expires:
        item["expires"] = {"N": str(int(expires.timestamp()))}
    return item | attributes if attributes else item


def is_unexpired(store: Store, item: Item) -> bool:
    """Return whether the TTL of `item` has not passed. DynamoDB can take days to delete an expired item."""
    return "expires" not in item or int(item["expires"]["N"]) > store.clock.now().timestamp()


def unpack_item(item: Item, model_type: type[ModelT]) -> ModelT:
    if (item_format := int(item["format"]["N"])) > FORMAT_VERSION:
        raise ValueError(
            f"This item has format {item_format}, and this release reads up to {FORMAT_VERSION}. Upgrade Turnline."
        )
    return model_type.model_validate_json(decode_data(item["data"]))


def get_data_size(item: Item) -> int:
    """Return the size in bytes of the JSON that `item` holds, after decompression."""
    return len(decode_data(item["data"]).encode()) if "data" in item else 0


def get_unpacked(items: dict[Key, Item], key: Key, model_type: type[ModelT]) -> ModelT | None:
    return unpack_item(items[key], model_type) if key in items else None


def call_dynamodb(store: Store, operation: str, **request: Any) -> dict[str, Any]:
    """Call `operation`. Raises WriteConflictError if a condition fails, and Transient if the error is retryable."""
    try:
        response: dict[str, Any] = getattr(store.dynamodb, operation)(**request)
    except ClientError as error:
        code = error.response["Error"]["Code"]
        reasons = {reason.get("Code") for reason in error.response.get("CancellationReasons", ())}
        if code == "ConditionalCheckFailedException" or reasons & {"ConditionalCheckFailed", "TransactionConflict"}:
            raise WriteConflictError(code) from error
        if code in _PERMANENT_ERROR_CODES or "ValidationError" in reasons:
            raise
        raise Transient(f"DynamoDB: {code}") from error
    except BotoCoreError as error:
        raise Transient(f"DynamoDB: {type(error).__name__}") from error
    return response


def write_transaction(store: Store, writes: Sequence[Write]) -> None:
    # The token makes a retry after a lost response idempotent.
    call_dynamodb(store, "transact_write_items", TransactItems=writes, ClientRequestToken=generate_id())


def execute_write(store: Store, write: Write) -> None:
    """Execute `write`, a put or a delete, without a transaction, which would double its cost."""
    [(action, request)] = write.items()
    call_dynamodb(store, f"{action.lower()}_item", **request)


class Table(NamedTuple):
    store: Store
    name: str

    def get(self, key: Key) -> Item | None:
        response = call_dynamodb(self.store, "get_item", TableName=self.name, Key=key.wire, ConsistentRead=True)
        item: Item | None = response.get("Item")
        return item if item and is_unexpired(self.store, item) else None

    def read(self, key: Key, model_type: type[ModelT]) -> ModelT | None:
        item = self.get(key)
        return unpack_item(item, model_type) if item else None

    def get_many(self, keys: Iterable[Key]) -> dict[Key, Item]:
        pending_keys = [key.wire for key in dict.fromkeys(keys)]
        items: dict[Key, Item] = {}
        while pending_keys:
            request = {self.name: {"Keys": pending_keys[:100], "ConsistentRead": True}}
            response = call_dynamodb(self.store, "batch_get_item", RequestItems=request)
            items.update(
                (get_item_key(item), item)
                for item in response["Responses"].get(self.name, ())
                if is_unexpired(self.store, item)
            )
            pending_keys = pending_keys[100:]
            if unprocessed := response.get("UnprocessedKeys", {}).get(self.name):
                pending_keys += unprocessed["Keys"]
                self.store.clock.sleep(0.05)
        return items

    def update(self, key: Key, **expressions: Any) -> None:
        call_dynamodb(self.store, "update_item", TableName=self.name, Key=key.wire, **expressions)

    def build_put(self, item: Item) -> Write:
        return {"Put": {"TableName": self.name, "Item": item}}

    def build_put_if_absent(self, item: Item) -> Write:
        """Return a put that fails if an unexpired item has the same key."""
        condition = {
            "ConditionExpression": "attribute_not_exists(pk) OR expires <= :now",
            "ExpressionAttributeValues": {":now": {"N": str(int(self.store.clock.now().timestamp()))}},
        }
        return {"Put": self.build_put(item)["Put"] | condition}

    def build_versioned_put(self, item: Item, version: int) -> Write:
        """Return a put that fails unless the stored item has `version`. Version 0 requires that no item exists."""
        return {
            "Put": self.build_put(item | {"version": {"N": str(version + 1)}})["Put"]
            | _build_version_condition(version)
        }

    def build_version_check(self, key: Key, version: int) -> Write:
        return {"ConditionCheck": {"TableName": self.name, "Key": key.wire, **_build_version_condition(version)}}

    def build_delete(self, key: Key) -> Write:
        return {"Delete": {"TableName": self.name, "Key": key.wire}}


def _build_version_condition(version: int) -> dict[str, Any]:
    if version == 0:
        return {"ConditionExpression": "attribute_not_exists(pk)"}
    return {"ConditionExpression": "version = :read", "ExpressionAttributeValues": {":read": {"N": str(version)}}}
