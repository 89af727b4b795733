"""Runs ministack with a log of its IAM decisions, which is written to the path in the first argument.

This script runs in ministack's own environment. It wraps private functions, so ministack's version is pinned.
"""

import json
import re
import sys
from collections import defaultdict
from pathlib import Path
from threading import Lock
from zipfile import ZipFile

from ministack import app
from ministack.core import iam_actions, iam_evaluator
from ministack.core.responses import get_account_id
from ministack.services import scheduler

_TRANSACTION_ACTIONS = {"Put": "PutItem", "Update": "UpdateItem", "Delete": "DeleteItem"}
_PARTITION_KEYS = "partition_keys"
_build_original_context, _enforce_original = iam_actions.dynamodb_service_context, iam_evaluator.enforce
_extract_original, _extraction_lock = ZipFile.extractall, Lock()


def build_dynamodb_context(body):
    """Add the partition keys of the request `body` by action, or under None if the request has one action."""
    request, keys = json.loads(body or "{}"), defaultdict(list)
    operations = [(None, request), *(pair for item in request.get("TransactItems", ()) for pair in item.items())]
    for kind, operation in operations:
        key = (operation.get("Key") or operation.get("Item") or {}).get("pk")
        if match := re.match(r"\S+ = (:\w+)", operation.get("KeyConditionExpression", "")):
            key = operation["ExpressionAttributeValues"][match[1]]
        if key:
            keys[kind and f"dynamodb:{_TRANSACTION_ACTIONS.get(kind, kind)}"].append(key["S"])
    return _build_original_context(body) | {_PARTITION_KEYS: keys}


def enforce_and_log(access_key, action, service, region, resource_arn="*", service_context=None):
    """Correct three differences from AWS in a request, then authorise it, and log it if a role has made it.

    On AWS, sqs:SendMessage covers batches, a schedule's ARN names its group, and dynamodb:LeadingKeys is set. Without
    that key, every ForAllValues condition on it would be true.
    """
    action = action.replace("sqs:SendMessageBatch", "sqs:SendMessage")
    resource_arn = resource_arn.replace(":schedule/default/", ":schedule/turnline/")
    context = dict(service_context or {})
    keys_by_action = context.pop(_PARTITION_KEYS, {})
    if leading_keys := keys_by_action.get(action) or keys_by_action.get(None, []):
        context["dynamodb:LeadingKeys"] = leading_keys
    denial = _enforce_original(access_key, action, service, region, resource_arn, context)
    principal = iam_evaluator.resolve_principal(access_key or "", get_account_id())
    if match := re.search(":assumed-role/([^/]+)", getattr(principal, "arn", "")):
        with _log_path.open("a") as log:
            log.write(json.dumps([match[1], action, resource_arn, leading_keys, denial is None]) + "\n")
    return denial


def extract_with_cache(archive, output_directory):
    """Extract a layer once, and link to it. ministack extracts every layer again for each function instance."""
    if not Path(output_directory).name.startswith("layer_"):
        _extract_original(archive, output_directory)
        return
    checksum = hash(tuple((member.filename, member.CRC) for member in archive.infolist()))
    cache_directory = _log_path.with_name(f"layer-{checksum}")
    with _extraction_lock:
        if not cache_directory.exists():
            _extract_original(archive, cache_directory)
    for path in cache_directory.iterdir():
        Path(output_directory, path.name).symlink_to(path)


if __name__ == "__main__":
    _log_path = Path(sys.argv.pop(1))
    iam_actions.dynamodb_service_context, iam_evaluator.enforce = build_dynamodb_context, enforce_and_log
    ZipFile.extractall = extract_with_cache
    scheduler._SCHEDULE_TICK_INTERVAL = 0.5  # The default is 10 seconds.
    sys.exit(app.main())
