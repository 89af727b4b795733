"""Differential test of the local DynamoDB, with its fast paths, against unmodified moto behind a botocore client."""

import random

import boto3
import pytest
from botocore.exceptions import ClientError, ParamValidationError
from moto import mock_aws

from turnline.store.table import Key
from turnline_infra.local.dynamodb_moto import _build_table_definition

KEYS = [Key(pk, sk).wire for pk in "ab" for sk in "12"]
VALUES = [
    {"N": "1"},
    {"N": "-2.500"},
    {"N": "0.000125000"},
    {"N": "7"},
    {"S": "x"},
    {"S": ""},
    {"SS": ("y",)},
    {"B": b"\xff"},
]
ATTRIBUTES = ["count", "total", "a.b", "data", "other", "sk"]
EXPRESSIONS = ["SET #a = :a", "SET #a = :a, #b = :b", "SET #a = :a ADD #b :b", "SET #a = :a REMOVE #b"]
CONDITIONS = [
    "attribute_exists(pk)",
    "attribute_not_exists(#a) OR #a = :a",
    "#c <> :c",
    "attribute_exists(pk) AND (attribute_not_exists(#c) OR #c <= :c)",
    "#a < :a OR #a = :a AND #c = :c",
    "data = :c",
    "attribute_not_exists(version) AND attribute_not_exists(expires) AND attribute_not_exists(used)",
]


def generate_update(rng, table):
    request = {"TableName": table, "Key": rng.choice(KEYS), "UpdateExpression": rng.choice(EXPRESSIONS)}
    if rng.random() < 0.5:
        request["ConditionExpression"] = rng.choice(CONDITIONS)
    expressions = request["UpdateExpression"] + request.get("ConditionExpression", "")

    def build_placeholders(prefix, choices):
        """A few of the requests have an unused placeholder."""
        placeholders = {prefix + letter for letter in "abc" if prefix + letter in expressions}
        if rng.random() < 0.05:
            placeholders.add(f"{prefix}b")
        return {each: rng.choice(choices) for each in sorted(placeholders)}

    return request | {
        "ExpressionAttributeNames": build_placeholders("#", ATTRIBUTES[:5] * 4 + ATTRIBUTES[5:]),
        "ExpressionAttributeValues": build_placeholders(":", VALUES),
    }


def generate_request(rng, table):
    put = {"TableName": table, "Item": rng.choice(KEYS) | {"data": rng.choice(VALUES)}}
    put_if_absent = put | {"ConditionExpression": "attribute_not_exists(pk)"}
    by_key = {"TableName": table, "Key": rng.choice(KEYS)}
    condition = {"ConditionExpression": "sk = :v", "ExpressionAttributeValues": {":v": {"S": rng.choice("12")}}}
    query = {"KeyConditionExpression": "pk = :pk", "ExpressionAttributeValues": {":pk": {"S": "a"}}, "Limit": 1}
    other_requests = [
        ("put_item", rng.choice([put, put_if_absent, put | {"TableName": "other"}, put | {"Unknown": 1}])),
        ("put_item", put),
        ("delete_item", rng.choice([by_key, by_key | {"ReturnValues": "ALL_OLD"}])),
        ("transact_write_items", {"TransactItems": ({"Delete": by_key}, {"Put": put_if_absent})}),
        ("transact_write_items", {"TransactItems": [{"Update": generate_update(rng, table)}, {"Put": put_if_absent}]}),
        ("transact_write_items", {"TransactItems": [{"ConditionCheck": by_key | condition}, {"Put": put}]}),
        ("transact_get_items", {"TransactItems": [{"Get": by_key}]}),
        ("query", {"TableName": table, **query}),
    ]
    return ("update_item", generate_update(rng, table)) if rng.random() < 0.5 else rng.choice(other_requests)


def send_request(client, operation, request):
    try:
        response = getattr(client, operation)(**request)
    except ClientError as error:
        return type(error).__name__, error.response["Error"], error.response.get("CancellationReasons")
    except (ParamValidationError, TypeError) as error:  # moto raises TypeError if it orders a string and a number.
        return str(error)
    unrequested = ("ResponseMetadata", "ConsumedCapacity", "ItemCollectionMetrics")
    return {name: value for name, value in response.items() if name not in unrequested}


def restore_items(client, table, items):
    client.batch_write_item(RequestItems={table: [{"DeleteRequest": {"Key": key}} for key in KEYS]})
    for item in items:
        client.put_item(TableName=table, Item=item)


def generate_put_transaction(rng, table):
    version_condition = {
        "ConditionExpression": "#n = :n",
        "ExpressionAttributeNames": {"#n": "n"},
        "ExpressionAttributeValues": {":n": {"N": rng.choice("17")}},
    }
    conditions = [{}, {}, {}, {"ConditionExpression": "attribute_not_exists(pk)"}, version_condition]
    invalid_attributes = [{"n": {"N": "x"}}, {"n": {"N": 1}}, {"sk": {"S": ""}}, {"n": {"S": "x" * 410_000}}]
    attributes = [*({"n": value} for value in (*VALUES, {"SS": ["y"]}) * 3), *invalid_attributes]
    puts = [
        {"TableName": table, "Item": rng.choice(KEYS) | rng.choice(attributes)} | rng.choice(conditions)
        for _ in range(rng.randint(1, 2))
    ]
    return "transact_write_items", {"TransactItems": [{"Put": put} for put in puts]}


@pytest.mark.parametrize(
    ("seed", "generate_request"), [(0, generate_request), (1, generate_request), (2, generate_put_transaction)]
)
def test_random_requests_have_the_same_results_as_on_unmodified_moto(stack, seed, generate_request):
    rng, table = random.Random(seed), stack.runtime.store.main.name
    local_client = stack.runtime.aws.get_client("dynamodb")
    with mock_aws():
        moto_client = boto3.client("dynamodb")
        moto_client.create_table(**_build_table_definition(table))
        for _ in range(100):
            operation, request = generate_request(rng, table)
            items_before = local_client.scan(TableName=table)["Items"]
            expected = send_request(moto_client, operation, request)

            assert send_request(local_client, operation, request) == expected, request
            items = local_client.scan(TableName=table)["Items"]
            if isinstance(expected, dict):
                assert items == moto_client.scan(TableName=table)["Items"], request
            else:
                assert items == items_before, request
                restore_items(moto_client, table, items)  # Unmodified moto keeps a part of a failed update.


def test_a_stored_item_shares_nothing_with_a_request_or_a_response(stack):
    client, table = stack.runtime.aws.get_client("dynamodb"), stack.runtime.store.main.name
    tags = ["a"]
    client.put_item(TableName=table, Item=KEYS[0] | {"tags": {"SS": tags}})
    tags.append("b")
    client.scan(TableName=table)["Items"][0]["tags"]["SS"].append("c")

    assert client.get_item(TableName=table, Key=KEYS[0])["Item"]["tags"] == {"SS": ["a"]}
