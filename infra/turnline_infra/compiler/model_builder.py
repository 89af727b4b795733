"""Builds pydantic models from source nodes, validating one field at a time.

An invalid field is reported and given its default or an empty value, so that the rest of the agent can be checked.
Throughout, `subject` is how an error message refers to the value, such as `a Playbook` or `"time_zone"`.
"""

import json
import re
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, JsonValue, TypeAdapter, ValidationError

from turnline.definition.steps import VERBS, Say, Step, get_step_verb
from turnline.text_format import join_words
from turnline_infra.compiler.diagnostics import SourceNode, find_closest, format_hint, quote_text
from turnline_infra.compiler.validation_messages import format_type_mismatch, report_validation_errors, to_sentence_case

ModelT = TypeVar("ModelT", bound=BaseModel)

_STEP_MODELS_BY_VERB: dict[str, type[BaseModel]] = {
    tag.tag: model for model, tag in map(get_args, get_args(get_args(Step)[0]))
}
_JSON_FIELDS = ("sample", "answer")
_JSON_LITERAL = re.compile(r"true|false|-?(?:0|[1-9]\d{0,17})(?:\.\d+)?")
_MAX_RECOVERED_ITEMS = 100
TRUE_WORDS = ("yes", "on", "true")
FALSE_WORDS = ("no", "off", "false")


def build_model(model: type[ModelT], node: SourceNode, subject: str, **preset_values: object) -> ModelT:
    """Build `model` from `node`. `preset_values` are fields from elsewhere, such as the id in a file's name."""
    field_names = [name for name in model.model_fields if name not in preset_values]
    if node.value is not None and not isinstance(node.value, dict):
        example = next((name for name in field_names if name not in ("id", "then")), "name")
        expected = f'named settings, each on its own line, such as "{example}: …"'
        node.reject_value(format_type_mismatch(node, subject, expected))
    children = _resolve_keys(node, field_names, subject)
    values: dict[str, Any] = dict(preset_values)
    missing_names = []
    for name, field in model.model_fields.items():
        if name in children:
            values[name] = _build_field(model, name, children[name])
        elif name not in preset_values and field.is_required():
            missing_names.append(quote_text(name))
            values[name] = _get_empty_value(field.annotation)
    if missing_names:
        node.report_error(f"{to_sentence_case(subject)} needs {join_words(missing_names)}.")
    instance = model.model_construct(**values)
    try:
        # Given an instance, pydantic runs only the model validators, which span several fields.
        return model.model_validate(instance)
    except ValidationError as error:
        if not any(child.is_invalid for child in children.values()):
            report_validation_errors(error, node, subject)
        return instance


def _resolve_keys(node: SourceNode, field_names: list[str], subject: str) -> dict[str, SourceNode]:
    """Return the children of `node`, after reporting each unknown key and either correcting or removing it."""
    children = node.value if isinstance(node.value, dict) else {}
    for key in [key for key in children if key not in field_names]:
        child = children.pop(key)
        unused_names = [name for name in field_names if name not in children]
        message = f"{quote_text(key)} is not a setting of {subject}.{format_hint(key, unused_names)}"
        child.with_line(child.line).report_error(message)  # On a new node, in case `child` is invalid.
        if corrected_key := find_closest(key, unused_names, 0.6):
            children[corrected_key] = child
    return children


@cache
def _get_field_adapter(model: type[BaseModel], name: str) -> TypeAdapter[Any]:
    field = model.model_fields[name]
    annotation: Any = Annotated[field.annotation, *field.metadata] if field.metadata else field.annotation
    return TypeAdapter(annotation, config=ConfigDict(allow_inf_nan=False))


def _build_field(model: type[BaseModel], name: str, node: SourceNode) -> object:
    """Return the validated value of the field `name`, or a fallback after reporting its errors."""
    if name in _JSON_FIELDS:
        return _build_json_value(node)
    field = model.model_fields[name]
    field_type = unwrap_type(field.annotation)
    subject = quote_text(name)
    if is_model(field_type):
        # "yes" enables a section with its defaults, and "no" disables an optional one.
        word = node.value.lower() if isinstance(node.value, str) else None
        if word in FALSE_WORDS and field.default is None:
            return None
        if word in TRUE_WORDS:
            node.value = None
        return build_model(field_type, node, subject)

    fallback = _get_empty_value(field_type) if field.is_required() else field.get_default(call_default_factory=True)
    if node.value is None:
        if field.is_required() or fallback not in ((), {}):
            node.reject_value(f"{subject} is empty. Write its value after the colon.")
        return fallback
    value = _build_value(field_type, node, subject)
    try:
        return _get_field_adapter(model, name).validate_python(value)
    except ValidationError as error:
        report_validation_errors(error, node, subject)
    # A collection with one invalid item, or too many, still has items to check.
    origin, type_arguments = get_origin(field_type), get_args(field_type)
    if isinstance(value, list) and origin is tuple and len(value) <= _MAX_RECOVERED_ITEMS:
        item_type = BaseModel if _is_model_or_step(type_arguments[0]) else str
        return tuple(item if isinstance(item, item_type) else "" for item in value)
    if isinstance(value, dict) and origin is dict and _is_model_or_step(type_arguments[1]):
        return value
    node.is_invalid = True
    return fallback


def _build_value(expected_type: Any, node: SourceNode, subject: str) -> object:
    """Convert `node` to unvalidated lists, dicts and strings, building each model nested in them."""
    if expected_type is Step:
        return _build_step(node)
    if is_model(expected_type):
        return build_model(expected_type, node, subject)
    origin, type_arguments = get_origin(expected_type), get_args(expected_type)
    if origin is tuple and isinstance(node.value, list):
        item_type = unwrap_type(type_arguments[0])
        return [_build_value(item_type, item, f"an item of {subject}") for item in node.value]
    if origin is dict and isinstance(node.value, dict):
        item_type = unwrap_type(type_arguments[1])
        return {key: _build_value(item_type, child, quote_text(key)) for key, child in node.value.items()}
    if isinstance(node.value, dict | list):
        return object()  # No type accepts this, so validation reports the mismatch.
    if node.value and node.is_unquoted and re.fullmatch("[“‘].*[”’]", node.value):
        node.report_error('Curly quotes would become part of the text. Use straight ones, "like this", or none.')
    return node.value


def _build_step(node: SourceNode) -> BaseModel:
    children = node.value if isinstance(node.value, dict) else {}
    verbs = [key for key in children if key in VERBS]
    for extra_verb in verbs[1:]:
        message = f'"{extra_verb}" starts a new step, so it needs "- " before it, in line with the step above.'
        children.pop(extra_verb).report_error(message)
    if verb := get_step_verb(children) or find_closest(next(iter(children), ""), VERBS):
        return build_model(_STEP_MODELS_BY_VERB[verb], node, f'the "{verb}" step')
    node.reject_value(f'A step starts with {join_words(VERBS, "or")}, and a colon: "- say: Hello".')
    return Say.model_construct(say="")


def _build_json_value(node: SourceNode) -> JsonValue:
    """Convert `node` to JSON, in which unquoted numbers and booleans keep their types."""
    if isinstance(node.value, dict):
        return {key: _build_json_value(child) for key, child in node.value.items()}
    if isinstance(node.value, list):
        return [_build_json_value(item) for item in node.value]
    if node.is_unquoted and node.value and _JSON_LITERAL.fullmatch(node.value):
        literal: JsonValue = json.loads(node.value)
        return literal
    return node.value


def unwrap_type(annotation: Any) -> Any:
    """Return `annotation` without its `Annotated` constraints or its `| None`."""
    if annotation is Step:
        return annotation
    if get_origin(annotation) is Annotated:
        return unwrap_type(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        return unwrap_type(next(member for member in get_args(annotation) if member is not NoneType))
    return annotation


def is_model(annotation: Any) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, BaseModel)


def _is_model_or_step(annotation: Any) -> bool:
    return annotation is Step or is_model(unwrap_type(annotation))


def _get_empty_value(annotation: Any) -> object:
    origin = get_origin(unwrap_type(annotation))
    return origin() if origin in (tuple, dict) else ""
