"""Reads the descriptions of a model's fields from their attribute docstrings.

pydantic's `use_attribute_docstrings` would parse the source at import time, which would slow every cold start.
"""

import ast
import inspect
from functools import cache
from itertools import pairwise
from types import ModuleType

from pydantic import BaseModel

from turnline.definition.values import Definition


def get_field_descriptions(model: type[BaseModel]) -> dict[str, str]:
    """Return the attribute docstrings of `model` and its base classes, by field name."""
    descriptions: dict[str, str] = {}
    for base in reversed(model.__mro__):
        if issubclass(base, Definition):
            descriptions |= _parse_attribute_docstrings(inspect.getmodule(base)).get(base.__name__, {})
    return descriptions


@cache
def _parse_attribute_docstrings(module: ModuleType) -> dict[str, dict[str, str]]:
    """Return the attribute docstrings in `module`, by class name and then by attribute name."""
    docstrings: dict[str, dict[str, str]] = {}
    for class_node in ast.parse(inspect.getsource(module)).body:
        if not isinstance(class_node, ast.ClassDef):
            continue
        for statements in pairwise(class_node.body):
            match statements:
                case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                    docstrings.setdefault(class_node.name, {})[name] = inspect.cleandoc(text)
    return docstrings
