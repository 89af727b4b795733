"""No framework: one model call a message, with the tools' results fetched first and the history in one item."""

import json

import boto3

from benchmarks.side_by_side.peers.studio import (
    PROMPT,
    SCRIPT,
    STORE,
    book,
    list_times,
    pop_prompt_sizes,
    prompts,
    search_knowledge,
)

__all__ = ["handler", "pop_prompt_sizes"]

FORM_SCHEMA = {
    "type": "object",
    "properties": {
        "reply": {"type": "string"},
        "book": {
            "description": book.__doc__,
            "type": "object",
            "properties": {"time": {"type": "string"}, "representative": {"type": "string"}},
        },
    },
    "required": ["reply"],
}

dynamodb = boto3.client("dynamodb")


def generate_scripted_form(prompt_parts, text):
    prompts.append(lambda: prompt_parts)
    call, reply = SCRIPT[text]
    match call:
        case ("book", inputs):
            return {"reply": reply.format(""), "book": inputs}
        case ("list_times", inputs):
            return {"reply": reply.format(list_times(**inputs))}
    return {"reply": reply.format(search_knowledge(text))}


def handler(event, context):
    key, text = {"PK": {"S": event["person"]}, "SK": {"S": "history"}}, event["text"]
    item = dynamodb.get_item(TableName=STORE, Key=key, ConsistentRead=True).get("Item")
    history = [*(json.loads(item["messages"]["S"]) if item else ()), text]
    facts = list_times(), list_times("Tuesday", "Dana"), search_knowledge(text)
    form = generate_scripted_form((PROMPT, FORM_SCHEMA, *facts, *history), text)
    reply = form["reply"] + (book(**form["book"]) if "book" in form else "")
    dynamodb.put_item(TableName=STORE, Item=key | {"messages": {"S": json.dumps([*history, reply])}})
    return reply
