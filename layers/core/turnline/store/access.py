"""Storage of applications, sessions, visitors and rate limits. Secrets are stored only as digests."""

from contextlib import suppress
from datetime import datetime

from turnline.base import FrozenModel
from turnline.conversation.credentials import Application, Session, Visitor
from turnline.errors import WriteConflictError
from turnline.ids import compute_digest
from turnline.store.partitions import iter_partition
from turnline.store.prefetch import PrefetchingReader
from turnline.store.schema import FORMAT_VERSION
from turnline.store.table import (
    Key,
    Store,
    execute_write,
    get_item_key,
    get_unpacked,
    is_unexpired,
    pack_item,
    unpack_item,
)

_APPLICATIONS_PARTITION = "APPLICATIONS"
_VISITOR_PREFIX = "visitor:"


def read_application(store: Store, name: str) -> Application | None:
    return store.main.read(Key(_APPLICATIONS_PARTITION, name), Application)


def read_applications(store: Store) -> list[Application]:
    return [unpack_item(item, Application) for item in iter_partition(store.main, _APPLICATIONS_PARTITION)]


def write_application(store: Store, application: Application) -> None:
    """Store `application`. Raises WriteConflictError unless the stored version is `application.version`."""
    stored = application.model_copy(update={"version": application.version + 1})
    execute_write(
        store,
        store.main.build_versioned_put(
            pack_item(Key(_APPLICATIONS_PARTITION, stored.name), stored), application.version
        ),
    )


def read_session(
    reader: PrefetchingReader, token: str, application: str | None
) -> tuple[Session | None, Application | None]:
    session_key, application_key = _build_session_key(token), Key(_APPLICATIONS_PARTITION, application or "-")
    items = reader.get_many([session_key, application_key] if application else [session_key])
    return get_unpacked(items, session_key, Session), get_unpacked(items, application_key, Application)


def write_session(store: Store, token: str, session: Session) -> None:
    """Store `session`. An account session is indexed first, so that `delete_account_sessions` always finds it."""
    key = _build_session_key(token)
    if session.application:
        index_key = Key(_get_session_index(session.address), key.pk)
        execute_write(store, store.main.build_put(pack_item(index_key, FrozenModel(), expires=session.expires)))
    execute_write(store, store.main.build_put(pack_item(key, session, expires=session.expires)))


def delete_session(store: Store, token: str) -> None:
    execute_write(store, store.main.build_delete(_build_session_key(token)))


def delete_account_sessions(store: Store, address: str) -> None:
    """Delete every unexpired session of the account at `address`. The index entries expire with their TTL."""
    entries = iter_partition(store.main, _get_session_index(address))
    for entry in (entry for entry in entries if is_unexpired(store, entry)):
        execute_write(store, store.main.build_delete(Key(get_item_key(entry).sk)))


def read_visitor(store: Store, secret: str) -> Visitor | None:
    return store.main.read(_build_visitor_key(secret), Visitor)


def write_visitor(store: Store, secret: str, visitor: Visitor, expires: datetime) -> None:
    execute_write(store, store.main.build_put(pack_item(_build_visitor_key(secret), visitor, expires=expires)))


def build_visitor_address(secret: str) -> str:
    return f"{_VISITOR_PREFIX}{compute_digest(secret)}"


def build_visitor_keys(address: str) -> list[Key]:
    """Return the key of the visitor credential for `address`, or no keys if it is not a visitor address."""
    return [Key(f"VISITOR#{address.removeprefix(_VISITOR_PREFIX)}")] if address.startswith(_VISITOR_PREFIX) else []


def consume_rate_limit(store: Store, name: str, limit: int, until: datetime) -> bool:
    """Count one request for `name` in the window that ends at `until`. Return False if `limit` is already reached."""
    end = int(until.timestamp())
    with suppress(WriteConflictError):
        store.main.update(
            Key(f"RATE#{compute_digest(name, end)}"),
            UpdateExpression="SET #f = :f, expires = :end ADD used :one",
            ConditionExpression="attribute_not_exists(used) OR used < :limit",
            ExpressionAttributeNames={"#f": "format"},
            ExpressionAttributeValues={
                name: {"N": str(number)}
                for name, number in {":f": FORMAT_VERSION, ":end": end, ":one": 1, ":limit": limit}.items()
            },
        )
        return True
    return False


def _build_session_key(token: str) -> Key:
    return Key(f"SESSION#{compute_digest(token)}")


def _get_session_index(address: str) -> str:
    """Return the partition key under which the sessions of `address` are listed."""
    return f"SESSIONS#{compute_digest(address)}"


def _build_visitor_key(secret: str) -> Key:
    return build_visitor_keys(build_visitor_address(secret))[0]
