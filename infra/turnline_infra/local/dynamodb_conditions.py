"""Evaluates the usual forms of ConditionExpression, which moto would parse up to three times per request."""

import re
from decimal import Decimal
from functools import lru_cache

from turnline_infra.local.clients import Request

_PREDICATE = re.compile(
    r"(?P<function>attribute_exists|attribute_not_exists)\((?P<argument>#?[a-z]\w*)\)"
    r"|(?P<operand>#?[a-z]\w*) (?P<operator>=|<|<=) (?P<value>:\w+)",
    re.ASCII,
)
_UNRESERVED_NAMES = frozenset({"pk", "sk", "version", "expires", "used"})
"""A name without a placeholder is an error if DynamoDB reserves it, so moto checks every other one."""
_DISJUNCTION = re.compile(r"\((.+ OR .+)\)")


def is_condition_certain(write: Request, attributes: Request) -> bool:
    """Return whether the ConditionExpression of `write` has a supported form and is true of the item `attributes`."""
    clauses = _parse_condition(write["ConditionExpression"])
    return bool(clauses) and all(any(_is_true(each, write, attributes) for each in clause) for clause in clauses)


@lru_cache(1000)
def _parse_condition(condition: str) -> list[list[re.Match[str]]]:
    """Return the predicates of each clause of `condition` in conjunctive normal form, or [] for any other form."""
    clauses, texts = [], condition.split(" AND ")
    for text in texts:
        disjunction = _DISJUNCTION.fullmatch(text)
        parts = (disjunction[1] if disjunction else text).split(" OR ")
        predicates = [match for part in parts if (match := _PREDICATE.fullmatch(part))]
        names = {name for name in map(_get_name, predicates) if not name.startswith("#")}
        lacks_parentheses = len(texts) > 1 and len(parts) > 1 and not disjunction
        if lacks_parentheses or len(predicates) < len(parts) or names - _UNRESERVED_NAMES:
            return []
        clauses.append(predicates)
    return clauses


def _get_name(predicate: re.Match[str]) -> str:
    return predicate["argument"] or predicate["operand"]


def _is_true(predicate: re.Match[str], write: Request, attributes: Request) -> bool:
    name = _get_name(predicate)
    stored = attributes.get(write["ExpressionAttributeNames"][name] if name[0] == "#" else name)
    if predicate["function"]:
        return (stored is not None) == (predicate["function"] == "attribute_exists")
    value = write["ExpressionAttributeValues"][predicate["value"]]
    if stored == value:
        return predicate["operator"] != "<"
    is_ordering = predicate["operator"] != "=" and "N" in value
    return bool(is_ordering and stored and "N" in stored and Decimal(stored["N"]) < Decimal(value["N"]))
