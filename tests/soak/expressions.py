"""The subset of DynamoDB's expression language that the runtime uses. Anything else raises an error."""

import operator
import re
from decimal import Decimal

_CLAUSE = re.compile(r"(attribute_(?:not_)?exists)\(([#\w]+)\)|([#\w]+) (=|<=|<|>=|>) (:\w+)")
_FUNCTION_CALL = re.compile(r"(begins_with|contains)\(([#\w]+), (:\w+)\)")
_COMPARE = {"=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_TRUTH = {"True": True, "False": False}


def evaluate_condition(request, item, expression_name="ConditionExpression"):
    """Return whether that expression of `request` is true for `item`, which is {} if it does not exist."""

    def evaluate_function_call(call_match):
        function, name, value = call_match.groups()
        stored, operand = item.get(_resolve_name(request, name), {}), request["ExpressionAttributeValues"][value]["S"]
        return str(
            operand in stored.get("SS", ()) if function == "contains" else stored.get("S", "").startswith(operand)
        )

    def evaluate_clause(clause_match):
        function, argument, name, comparison, value = clause_match.groups()
        stored = item.get(_resolve_name(request, argument or name))
        if function:
            return str((stored is not None) == (function == "attribute_exists"))
        operand = request["ExpressionAttributeValues"][value]
        return str(stored is not None and _COMPARE[comparison](_decode_value(stored), _decode_value(operand)))

    expression = _FUNCTION_CALL.sub(evaluate_function_call, request.get(expression_name, "True"))
    expression = _CLAUSE.sub(evaluate_clause, expression)
    while "(" in expression:
        expression = re.sub(r"\(([^()]*)\)", lambda inner: str(_evaluate_flat_expression(inner[1])), expression)
    return _evaluate_flat_expression(expression)


def apply_update(request, item):
    item, values = item | request["Key"], request["ExpressionAttributeValues"]
    _, *parts = re.split(r"\b(SET|ADD|REMOVE) ", request["UpdateExpression"])
    for verb, actions in zip(parts[::2], parts[1::2], strict=True):
        for action in actions.split(","):
            match verb, action.split():
                case "SET", [name, "=", value]:
                    item[_resolve_name(request, name)] = values[value]
                case "ADD", [name, value]:
                    before = item.get(_resolve_name(request, name), {"N": "0"})
                    item[_resolve_name(request, name)] = {
                        "N": str(_decode_value(before) + _decode_value(values[value]))
                    }
                case "REMOVE", [name]:
                    item.pop(_resolve_name(request, name), None)
                case _:
                    raise NotImplementedError(f"The simulation's tables cannot {verb} {action}.")
    return item


def _evaluate_flat_expression(expression):
    terms = [[_TRUTH[word] for word in term.split(" AND ")] for term in expression.split(" OR ")]
    return any(map(all, terms))


def _resolve_name(request, name):
    return request["ExpressionAttributeNames"][name] if name.startswith("#") else name


def _decode_value(value):
    return Decimal(value["N"]) if "N" in value else value.get("S", value.get("B"))
