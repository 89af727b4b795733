"""Compares the deployed functions' IAM grants with the requests that the emulator has authorised."""

import json
from fnmatch import fnmatchcase
from itertools import product
from typing import NamedTuple

import boto3

from deployment.emulator import get_role_name
from deployment.template import ensure_list


class Request(NamedTuple):
    function: str
    action: str
    resource: str
    leading_keys: list[str]
    is_allowed: bool


class Grant(NamedTuple):
    """One action on one resource pattern, for one pattern of `dynamodb:LeadingKeys` if the statement has any."""

    function: str
    action: str
    resource: str
    leading_key: str | None

    def is_used_by(self, request):
        return (
            request.is_allowed
            and (request.function, request.action) == (self.function, self.action)
            and fnmatchcase(request.resource, self.resource)
            and (not self.leading_key or any(fnmatchcase(key, self.leading_key) for key in request.leading_keys))
        )


class GrantUsage:
    def __init__(self, function_names, log_path):
        self._functions_by_role = {get_role_name(name): function for function, name in function_names.items()}
        self._log_path = log_path

    def list_requests(self):
        complete_lines = self._log_path.read_text().split("\n")[:-1]
        return [
            Request(self._functions_by_role[role], *fields)
            for role, *fields in map(json.loads, complete_lines)
            if role in self._functions_by_role
        ]

    def list_grants(self):
        iam, grants = boto3.client("iam"), []
        for role, function in self._functions_by_role.items():
            for name in iam.list_role_policies(RoleName=role)["PolicyNames"]:
                for statement in iam.get_role_policy(RoleName=role, PolicyName=name)["PolicyDocument"]["Statement"]:
                    condition = statement.get("Condition", {}).get("ForAllValues:StringLike", {})
                    parts = statement["Action"], statement["Resource"], condition.get("dynamodb:LeadingKeys")
                    grants += [Grant(function, *each) for each in product(*map(ensure_list, parts))]
        return grants
