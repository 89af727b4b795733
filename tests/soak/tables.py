"""An in-memory DynamoDB, because moto takes 80% of a turn's CPU time. A test checks that both give the same run."""

import operator
from collections import defaultdict

from botocore.exceptions import ClientError

from soak.expressions import apply_update, evaluate_condition

_BY_PARTITION = ("pk = :pk", "pk = :pk AND begins_with(sk, :prefix)")
_BY_LIST = "#list = :list AND #rank BETWEEN :low AND :high"


def build_client_error(code, **response_fields):
    return ClientError({"Error": {"Code": code, "Message": ""}, **response_fields}, "Simulated")


class InMemoryTables:
    def __init__(self):
        self._partitions = defaultdict(dict)

    def __copy__(self):
        copied = InMemoryTables()
        copied._partitions.update({partition_key: dict(items) for partition_key, items in self._partitions.items()})
        return copied

    def intercept(self, call, proceed):
        return getattr(self, call.operation)(call.request) if call.service == "dynamodb" else proceed()

    def get_item(self, request):
        partition, sk = self._locate_item(request)
        return {"Item": partition[sk]} if sk in partition else {}

    def transact_get_items(self, request):
        return {"Responses": [self.get_item(each["Get"]) for each in request["TransactItems"]]}

    def batch_get_item(self, request):
        [(name, table_request)] = request["RequestItems"].items()
        responses = (self.get_item({"TableName": name, "Key": key}) for key in table_request["Keys"])
        return {"Responses": {name: [each["Item"] for each in responses if each]}}

    def query(self, request):
        if request["KeyConditionExpression"] == _BY_LIST:
            return self._query_index(request)
        if request["KeyConditionExpression"] not in _BY_PARTITION:
            raise NotImplementedError(f"The simulation's tables cannot query {request['KeyConditionExpression']}.")
        values, forward = request["ExpressionAttributeValues"], request["ScanIndexForward"]
        partition, prefix = self._partitions[request["TableName"], values[":pk"]["S"]], values.get(":prefix")
        keys = sorted((sk for sk in partition if not prefix or sk.startswith(prefix["S"])), reverse=not forward)
        if start := request.get("ExclusiveStartKey", {}).get("sk", {}).get("S"):
            keys = [sk for sk in keys if (sk > start if forward else sk < start)]
        items = [partition[sk] for sk in keys[: request["Limit"]]]
        return {"Items": items} | ({"LastEvaluatedKey": items[-1]} if len(keys) > len(items) else {})

    def _query_index(self, request):
        def get_position(item):
            return item["rank"]["S"], item["pk"]["S"], item["sk"]["S"]

        values, is_forward = request["ExpressionAttributeValues"], request["ScanIndexForward"]
        items = [item for item in self._iter_items(request) if item.get("list") == values[":list"]]
        items = [item for item in items if values[":low"]["S"] <= item["rank"]["S"] <= values[":high"]["S"]]
        items.sort(key=get_position, reverse=not is_forward)
        if start := request.get("ExclusiveStartKey"):
            is_after = operator.gt if is_forward else operator.lt
            items = [item for item in items if is_after(get_position(item), get_position(start))]
        page = items[: request["Limit"]]
        return self._filter_items(request, page) | ({"LastEvaluatedKey": page[-1]} if len(items) > len(page) else {})

    def scan(self, request):
        return self._filter_items(request, self._iter_items(request))

    def _iter_items(self, request):
        partitions = (items for (name, _), items in self._partitions.items() if name == request["TableName"])
        return (item for items in partitions for item in items.values())

    def _filter_items(self, request, items):
        is_filtered = "FilterExpression" in request
        return {
            "Items": [
                each for each in items if not is_filtered or evaluate_condition(request, each, "FilterExpression")
            ]
        }

    def batch_write_item(self, request):
        for name, writes in request["RequestItems"].items():
            for action, write in (pair for each in writes for pair in each.items()):
                self._apply_write(action.removesuffix("Request"), write | {"TableName": name})
        return {}

    def put_item(self, request):
        return self._write_one("Put", request)

    def update_item(self, request):
        return self._write_one("Update", request)

    def delete_item(self, request):
        return self._write_one("Delete", request)

    def transact_write_items(self, request):
        writes = [write for action in request["TransactItems"] for write in action.items()]
        item_keys = {(id(partition), sk) for partition, sk in (self._locate_item(each) for _, each in writes)}
        if not len(item_keys) == len(writes) <= 100:
            raise build_client_error("ValidationException")
        reasons = [{"Code": "None" if self._is_condition_met(each) else "ConditionalCheckFailed"} for _, each in writes]
        if any(reason["Code"] != "None" for reason in reasons):
            raise build_client_error("TransactionCanceledException", CancellationReasons=reasons)
        for kind, each in writes:
            self._apply_write(kind, each)
        return {}

    def _write_one(self, kind, request):
        if not self._is_condition_met(request):
            raise build_client_error("ConditionalCheckFailedException")
        self._apply_write(kind, request)
        return {}

    def _is_condition_met(self, request):
        partition, sk = self._locate_item(request)
        return evaluate_condition(request, partition.get(sk, {}))

    def _apply_write(self, kind, request):
        partition, sk = self._locate_item(request)
        if kind == "Put":
            partition[sk] = request["Item"]
        elif kind == "Update":
            partition[sk] = apply_update(request, partition.get(sk, {}))
        elif kind == "Delete":
            partition.pop(sk, None)

    def _locate_item(self, request):
        key = request.get("Key") or request["Item"]
        return self._partitions[request["TableName"], key["pk"]["S"]], key["sk"]["S"]
