"""Generates the schemas from the pydantic models.

A model describes the compiled value, whereas a schema must accept the source as a YAML 1.2 parser types it. The
compiler reads every scalar as a string and expands shorthands, so `_SourceSchemaGenerator` widens each type to match.
Rules that span several settings or files are left to `turnline check`.
"""

import re
from collections.abc import Iterable
from datetime import timedelta
from typing import Any, Literal, get_args

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from turnline.console.evaluation.format import BookingSpec, EvaluationFile, ExpectedNotification
from turnline.definition.agent import AgentFile
from turnline.definition.playbook import Playbook, Template
from turnline.definition.values import DURATION_PATTERN
from turnline.definition.web import Labels
from turnline.definition.wording import Wording
from turnline_infra.compiler.model_builder import FALSE_WORDS, TRUE_WORDS, is_model, unwrap_type
from turnline_infra.editor_schemas.descriptions import get_field_descriptions

SchemaName = Literal["agent", "evaluation", "playbook", "template"]
MODELS_BY_SCHEMA_NAME: dict[SchemaName, type[BaseModel]] = {
    "agent": AgentFile,
    "evaluation": EvaluationFile,
    "playbook": Playbook,
    "template": Template,
}

_COMPILER_SET_FIELDS: dict[type[BaseModel], tuple[str, ...]] = {
    Playbook: ("id", "body"),
    Template: ("id", "text", "translations"),
}
_SCALAR_TYPES = ["string", "number", "boolean"]
_DURATION_UNITS = ("day", "hour", "minute", "second")


def generate_schema(name: SchemaName) -> JsonSchemaValue:
    """Return the schema `name` in draft 7, the dialect that editors support most widely."""
    schema = MODELS_BY_SCHEMA_NAME[name].model_json_schema(
        ref_template="#/definitions/{model}", schema_generator=_SourceSchemaGenerator
    )
    definitions = schema.pop("$defs")
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        **schema,
        "title": f"Turnline {name}",
        "definitions": definitions,
    }


class _SourceSchemaGenerator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def str_schema(self, schema: core_schema.StringSchema) -> JsonSchemaValue:
        """Also accept the scalars that YAML 1.2 does not type as strings, such as +12125550100 and true."""
        json_schema = super().str_schema(schema)
        if "pattern" not in json_schema:
            return json_schema | {"type": _SCALAR_TYPES}
        return json_schema | {"type": ["string", "boolean"] if re.match(json_schema["pattern"], "true") else "string"}

    def int_schema(self, schema: core_schema.IntSchema) -> JsonSchemaValue:
        return super().int_schema(schema) | _build_string_format(["integer"], r"\d[\d_]*", "a whole number")

    def float_schema(self, schema: core_schema.FloatSchema) -> JsonSchemaValue:
        return super().float_schema(schema) | _build_string_format(["number"], r"[\d_.]+", "a number")

    def bool_schema(self, schema: core_schema.BoolSchema) -> JsonSchemaValue:
        """Accept every spelling that pydantic parses as a boolean."""
        words = _build_keyword_schema((*TRUE_WORDS, *FALSE_WORDS, "y", "n", "t", "f", "0", "1"))
        return {"anyOf": [words, {"enum": ["yes", "no"]}, {"type": "integer", "minimum": 0, "maximum": 1}]}

    def timedelta_schema(self, schema: core_schema.TimedeltaSchema) -> JsonSchemaValue:
        pattern = f"{_make_case_insensitive(DURATION_PATTERN)}|P[0-9T].*"
        return _build_string_format([], pattern, 'a duration such as "30 minutes", "2 hours" or "14 days"')

    def literal_schema(self, schema: core_schema.LiteralSchema) -> JsonSchemaValue:
        values = schema["expected"]
        return {"enum": [*values, *(int(value) for value in values if value.isdigit())]}

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        """None stands for an omitted setting. The compiler rejects an empty value in its place."""
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        """Omit the default, which `_build_property` adds in its source form."""
        return self.generate_inner(schema["schema"])

    def tagged_union_schema(self, schema: core_schema.TaggedUnionSchema) -> JsonSchemaValue:
        return {"anyOf": [self.generate_inner(choice) for choice in schema["choices"].values()]}

    def function_before_schema(self, schema: core_schema.BeforeValidatorFunctionSchema) -> JsonSchemaValue:
        """A list with a before validator is a `OneOrMany`."""
        json_schema = super().function_before_schema(schema)
        return _allow_single_item(json_schema["items"]) if json_schema.get("type") == "array" else json_schema

    def dict_schema(self, schema: core_schema.DictSchema) -> JsonSchemaValue:
        """Reject a key that does not match the key type's pattern, which pydantic's schema allows."""
        json_schema = super().dict_schema(schema)
        json_schema.pop("propertyNames", None)
        return {"additionalProperties": False} | json_schema

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        model, json_schema = schema["cls"], super().model_schema(schema)
        descriptions = get_field_descriptions(model)
        properties = {
            name: _build_property(model, name, property_schema, descriptions.get(name))
            for name, property_schema in json_schema["properties"].items()
            if name not in _COMPILER_SET_FIELDS.get(model, ())
        }
        # No file has to state its `id`, which defaults to the name of the file or directory.
        required = [name for name in json_schema.pop("required", ()) if name in properties and name != "id"]
        if required:
            return json_schema | {"properties": properties, "required": required}
        return json_schema | {"properties": properties, "type": ["object", "null"]}


def _build_property(
    model: type[BaseModel], name: str, json_schema: JsonSchemaValue, description: str | None
) -> JsonSchemaValue:
    """Return `json_schema`, the schema of the field `name`, with its shorthands, description and default."""
    field = model.model_fields[name]
    if (model, name) == (AgentFile, "languages"):  # The compiler also resolves "Spanish" and "es-MX".
        json_schema = _allow_single_item({"type": "string"})
    if _has_item_shorthand(field):
        item = {"anyOf": [json_schema["items"], {"type": "string"}]}
        json_schema = {"anyOf": [item, json_schema | {"items": item}]}
    default = field.get_default(call_default_factory=True)
    if shorthands := _list_shorthands(field, default):
        json_schema = {"anyOf": [*json_schema.get("anyOf", [json_schema]), *shorthands]}
    elif "$ref" in json_schema:  # Draft 7 ignores the siblings of $ref.
        json_schema = {"allOf": [json_schema]}
    if model in (Wording, Labels):
        description = description or f"Replaces the built-in text: {default}"
    annotations = {"description": description, "default": _format_default(default)}
    return json_schema | {keyword: value for keyword, value in annotations.items() if value is not None}


def _list_shorthands(field: FieldInfo, default: object) -> list[JsonSchemaValue]:
    """Return the schemas of the other forms that the compiler accepts for `field`."""
    field_type = unwrap_type(field.annotation)
    if is_model(field_type):
        has_required_field = any(each.is_required() for each in field_type.model_fields.values())
        words = (*(() if has_required_field else TRUE_WORDS), *(FALSE_WORDS if default is None else ()))
        return [_build_keyword_schema(words)] if words else []
    return [{"type": "null"}] if default in ((), {}) else []


def _has_item_shorthand(field: FieldInfo) -> bool:
    """Return whether the list `field` may be "none" or one item, and an item may be just its `time` or `kind`."""
    item_types = get_args(unwrap_type(field.annotation))
    return any(is_model(each) and issubclass(each, BookingSpec | ExpectedNotification) for each in item_types)


def _allow_single_item(item: JsonSchemaValue) -> JsonSchemaValue:
    return {"anyOf": [item, {"type": "array", "items": item}]}


def _build_keyword_schema(words: Iterable[str]) -> JsonSchemaValue:
    """Return a schema for `words` in any letter case, including those that YAML 1.2 types as booleans."""
    words = list(words)
    pattern = _make_case_insensitive("|".join(words))
    expected = " or ".join(word for word in ("yes", "no") if word in words)
    json_schema = _build_string_format(["boolean"], pattern, expected)
    if excluded := [value for value in (True, False) if str(value).lower() not in words]:
        json_schema["not"] = {"enum": excluded}
    return json_schema


def _build_string_format(other_types: list[str], pattern: str, expected: str) -> JsonSchemaValue:
    """Return a schema for a string that matches `pattern`, or a value of `other_types`.

    `patternErrorMessage` is an editor extension, which replaces a message that would quote `pattern`.
    """
    return {
        "type": [*other_types, "string"],
        "pattern": f"^({pattern})$",
        "patternErrorMessage": f"Expected {expected}.",
    }


def _make_case_insensitive(pattern: str) -> str:
    """JSON Schema patterns have no flags, so replace each unescaped letter with a character class."""
    return re.sub(r"(?<!\\)[a-z]", lambda letter: f"[{letter[0]}{letter[0].upper()}]", pattern)


def _format_default(default: object) -> object:
    """Return `default` as it is written in YAML, or None if it is not a scalar."""
    if isinstance(default, timedelta):
        unit = next(unit for unit in _DURATION_UNITS if not default % timedelta(**{f"{unit}s": 1}))
        count = default // timedelta(**{f"{unit}s": 1})
        return f"{count} {unit}{'' if count == 1 else 's'}"
    return default if isinstance(default, str | int | float) else None
