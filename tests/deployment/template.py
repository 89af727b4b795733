"""Queries on a synthesised CloudFormation template."""

import json
import re
from collections import defaultdict
from dataclasses import fields

from turnline_infra.cloud.bundle import Bundle, Bundler


class EmptyBundler(Bundler):
    def build_bundle(self, agents, output_directory):
        bundle = Bundle(*(output_directory / field.name for field in fields(Bundle)))
        for part in vars(bundle).values():
            part.mkdir()
            (part / part.name).touch()
        return bundle


def flatten_value(value):
    """Return `value` as text, with each reference replaced by its logical id without the construct path and hash."""
    match value:
        case {"Fn::Join": [separator, parts]}:
            return separator.join(map(flatten_value, parts))
        case {"Ref": name} | {"Fn::GetAtt": [name, _]}:
            return re.sub(r"^AWS::|^Turnline(Storage|Queues|Topics|Functions|Turn)?|[0-9A-F]{8}$", "", name)
    return value


def ensure_list(value):
    return value if isinstance(value, list) else [value]


class Template:
    def __init__(self, path):
        self.text = path.read_text()
        self.resources = json.loads(self.text)["Resources"]

    def get_resources(self, resource_type):
        matches = ((name, entry) for name, entry in self.resources.items() if entry["Type"] == f"AWS::{resource_type}")
        return {flatten_value({"Ref": name}): entry | entry.get("Properties", {}) for name, entry in matches}

    def get_resource(self, resource_type):
        (resource,) = self.get_resources(resource_type).values()
        return resource

    def get_statements(self, role):
        policies = [
            entry
            for entry in self.get_resources("IAM::Policy").values()
            if flatten_value(entry["Roles"][0]) == f"{role}Role"
        ]
        return [statement for policy in policies for statement in policy["PolicyDocument"]["Statement"]]

    def get_grants(self, function):
        """Return the actions granted to `function` by resource, excluding writes to its own log group."""
        role, granted = function.replace("_", ""), defaultdict(set)
        for statement in self.get_statements(role):
            for resource in map(flatten_value, ensure_list(statement["Resource"])):
                name = re.sub(r"^arn:Partition:\w+:Region:AccountId:", "", resource)
                granted[name] |= {action.partition(":")[2] for action in ensure_list(statement["Action"])}
        assert granted.pop(f"{role}Logs") == {"CreateLogStream", "PutLogEvents"}
        return granted
