"""Builds signed webhooks in each provider's format. Twilio's SDK signs the Twilio ones."""

import base64
import hmac
import json
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

from twilio.request_validator import RequestValidator

from turnline.ids import generate_id
from turnline_infra.local.stand_ins.secrets import ACCOUNT_SID

NUMBER = "+12125550100"
SMS_SENDER, RCS_SENDER, WHATSAPP_SENDER = "+12125550199", "juniper-skin-studio@rbm.goog", "100000000000001"


class Post(NamedTuple):
    path: str
    headers: dict
    body: bytes

    def to(self, stack, **options):
        return stack.http("POST", *self, **options)


def build_twilio_post(stack, form, path="/channels/twilio/mia"):
    """Return a signed Twilio webhook. `stack` needs only the `url` and `secrets` that `turnline dev` prints."""
    form = {"AccountSid": ACCOUNT_SID} | form
    signature = RequestValidator(stack.secrets["twilio"]).compute_signature(stack.url + path, form)
    headers = {"content-type": "application/x-www-form-urlencoded", "x-twilio-signature": signature}
    return Post(path, headers, urlencode(form).encode())


def rbm_post(stack, payload, path="/channels/rbm/mia", **envelope_fields):
    data = json.dumps(payload).encode()
    signature = base64.b64encode(hmac.digest(stack.secrets["rbm"].encode(), data, "sha512")).decode()
    body = json.dumps({"message": {"data": base64.b64encode(data).decode(), **envelope_fields}}).encode()
    return Post(path, {"content-type": "application/json", "x-goog-signature": signature}, body)


def build_whatsapp_post(stack, payload, path="/channels/whatsapp/mia"):
    body = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    signature = "sha256=" + hmac.digest(stack.secrets["whatsapp"].encode(), body, "sha256").hex()
    return Post(path, {"content-type": "application/json", "x-hub-signature-256": signature}, body)


def build_whatsapp_batch(*values):
    """Return a webhook payload with one change for each of `values`, which hold keys such as `messages`."""
    common_fields = {"messaging_product": "whatsapp", "metadata": {"phone_number_id": WHATSAPP_SENDER}}
    changes = [{"field": "messages", "value": common_fields | value} for value in values]
    return {"object": "whatsapp_business_account", "entry": [{"id": "1", "changes": changes}]}


def report_post(stack, message, status, code="", agent="mia"):
    """Return the provider's status webhook for the received `message`. `status` uses that provider's vocabulary."""
    if message.provider == "twilio":
        form = {"MessageSid": "SM1", "MessageStatus": status, "ErrorCode": str(code)}
        return build_twilio_post(stack, form, urlsplit(message.reference).path)
    if message.provider == "rbm":
        number_field = "phoneNumber" if status.startswith("TTL") else "senderPhoneNumber"
        event = {
            number_field: message.to,
            "eventType": status,
            "eventId": generate_id(),
            "messageId": message.reference,
        }
        return rbm_post(stack, event | {"agentId": RCS_SENDER}, f"/channels/rbm/{agent}")
    update = {"id": "wamid.1", "status": status, "biz_opaque_callback_data": message.reference}
    errors = {"errors": [{"code": code}]} if code else {}
    return build_whatsapp_post(
        stack, build_whatsapp_batch({"statuses": [update | errors]}), f"/channels/whatsapp/{agent}"
    )


class Phone:
    """Simulates a person who uses one provider. `say` and `tap` return the texts of the replies."""

    def __init__(self, stack, provider, number=NUMBER, agent="mia"):
        self.stack, self.provider, self.number = stack, provider, number
        self.path = f"/channels/{provider}/{agent}"

    def say(self, text, id=None):
        return self.post(self.message(text, id=id))

    def tap(self, label):
        offered = (
            message.choices.items() for message in reversed(self.stack.providers.received) if message.to == self.number
        )
        return self.post(
            self.message(label, next(key for pairs in offered for key, chip_label in pairs if chip_label == label))
        )

    def post(self, post):
        received_count = len(self.stack.providers.received)
        response = post.to(self.stack)
        assert response.status == 200, response.text
        return [message.text for message in self.stack.providers.received[received_count:]]

    def message(self, text, payload=None, *, id=None, **extra_fields):
        """Return the webhook for a text message or, with `payload`, a tap. `extra_fields` are provider-specific."""
        id = id or generate_id()
        if self.provider == "twilio":
            form = {"MessageSid": id, "From": self.number, "To": SMS_SENDER, "Body": text, "NumMedia": "0"}
            tap = {"ButtonPayload": payload, "ButtonText": text} if payload else {}
            return build_twilio_post(self.stack, form | tap | extra_fields, self.path)
        if self.provider == "rbm":
            content = {"suggestionResponse": {"postbackData": payload, "text": text}} if payload else {"text": text}
            envelope = {"senderPhoneNumber": self.number, "messageId": id, "agentId": RCS_SENDER}
            return rbm_post(self.stack, envelope | content | extra_fields, self.path)
        tap = {"type": "interactive", "interactive": {"button_reply": {"id": payload, "title": text}}}
        content = tap if payload else {"type": "text", "text": {"body": text}}
        envelope = {
            "id": id,
            "from": self.number.removeprefix("+"),
            "timestamp": str(int(self.stack.clock.get_timestamp())),
        }
        return build_whatsapp_post(
            self.stack, build_whatsapp_batch({"messages": [envelope | content | extra_fields]}), self.path
        )
