"""A person's client: a phone, which uses signed webhooks, or a browser, which uses the conversation API."""

from base64 import b64encode

from soak.ledger import InboundMessage
from support import api_clients, providers
from support.files import build_file_post
from turnline.conversation_api.sessions import get_account_address
from turnline.ids import compute_digest, generate_id

LOCAL_APPLICATION = "local"


class PhoneClient:
    """One phone number, which may switch between SMS, RCS and WhatsApp."""

    def __init__(self, environment, number, provider):
        self._environment, self.address, self.provider = environment, number, provider
        environment.ledger.customers[number] = number

    @property
    def anchor(self):
        return self._environment.ledger.anchors.get(self.address)

    def send_text(self, text, payload=None, intent=None):
        stack, message_id = self._environment.stack, generate_id()
        if intent == "start":
            stack.providers.opted_out.discard(self.address)
        # Each provider dates a message when the person sends it, however late its webhook is.
        stack.providers.twilio_inbound.send_times[message_id] = (now := self._environment.time.now())
        fields = {"sendTime": now.isoformat()} if self.provider == "rbm" else {}
        post = self._create_phone().message(text, payload, id=message_id, **fields)
        turn = self._environment.ledger.compute_turn_id(self.address, message_id)
        self._post_webhook(post, InboundMessage("tap" if payload else "message", text, intent, turn, payload=payload))

    def send_file(self, content):
        message_id = generate_id()
        source = self._environment.stack.providers.file_hosts.add_file(content).get_source(self.provider)
        post = build_file_post(self._create_phone(), source, message_id=message_id)
        turn = self._environment.ledger.compute_turn_id(self.address, message_id)
        self._post_webhook(post, InboundMessage("message", turn=turn))

    def opt_out_in_the_app(self):
        environment, event_id = self._environment, generate_id()
        if self.provider == "rbm":
            event = {"senderPhoneNumber": self.address, "agentId": providers.RCS_SENDER, "eventId": event_id}
            post = providers.rbm_post(
                environment.stack,
                event | {"eventType": "UNSUBSCRIBE"},
                self._create_phone().path,
                publishTime=environment.time.now().isoformat(),
            )
            turn = environment.ledger.compute_turn_id(self.address, f"UNSUBSCRIBE:{event_id}")
            self._post_webhook(post, InboundMessage("consent", "", "stop", turn))
        else:  # Only the provider records this opt-out. The runtime detects it when a send is rejected.
            environment.stack.providers.opted_out.add(self.address)

    def _create_phone(self):
        return providers.Phone(self._environment.stack, self.provider, self.address, self._environment.agent.id)

    def _post_webhook(self, post, posted):
        posted.provider = self.provider
        self._environment.send_with_retries(
            lambda: post.to(self._environment.stack, drain=False).status, posted, customer=self.address
        )


class BrowserClient:
    provider = "web"

    def __init__(self, environment, account, on_message):
        self._environment, self._account, self._on_message = environment, account, on_message
        self._surface, self._last_sequence = None, 0
        self.address = get_account_address(account)
        environment.ledger.customers[self.address] = account

    @property
    def anchor(self):
        return self._environment.ledger.anchors.get(self.address)

    def send_text(self, text, payload=None, intent=None):
        content = {"choice": {"type": "chip", "id": payload}} if payload else {"text": text}
        self._send_content(content, InboundMessage("tap" if payload else "message", text, intent, payload=payload))

    def send_file(self, content):
        self._send_content({"file": {"name": "1.png", "data": b64encode(content).decode()}}, InboundMessage("message"))

    def _send_content(self, content, posted):
        environment, fields = self._environment, content | {"requestId": generate_id(), "seen": self._last_sequence}

        def send_request():
            if (response := self._call_api("send", **fields)).status == 200:
                posted.turn = response.json()["turn"]
            elif self._surface and not posted.turn:  # A failed request may have queued its input, and not be retried.
                input_id = compute_digest(self._surface.anchor, LOCAL_APPLICATION, fields["requestId"])
                posted.turn = environment.ledger.compute_turn_id(self.address, input_id)
            return response.status

        def on_acknowledged():
            if environment.faults.should_inject("interrupted", 0.05):
                self._send_with_retries(lambda: self._call_api("interrupt", turn=posted.turn).status)
            environment.time.call_later(3, lambda: self._send_with_retries(self._poll_events, may_repeat=False))

        self._send_with_retries(send_request, posted, on_acknowledged=on_acknowledged)

    def _send_with_retries(self, *arguments, **options):
        self._environment.send_with_retries(*arguments, customer=self._account, **options)

    def _poll_events(self):
        ledger = self._environment.ledger
        if (response := self._call_api("events", after=self._last_sequence)).status == 200:
            self._last_sequence = max(self._last_sequence, response.json()["sequence"])
            for message in (message for turn in response.json()["turns"] for message in turn["reply"]):
                chips = {chip["id"]: chip["label"] for chip in message["chips"]}
                ledger.record_web_message(self._account, message["text"], chips, ledger.next_event_index())
                self._on_message(message["text"], chips)
        return response.status

    def _call_api(self, intent, **fields):
        """Return the response to `intent`, or to the session or open request that failed before it."""
        stack = self._environment.stack
        if not self._surface:
            body = {"account": self._account}
            response = api_clients.post_json(stack, "/v1/sessions", stack.app_key, body, drain=False)
            if response.status != 200:
                return response
            surface = api_clients.Surface(stack, response.json(), self._environment.agent.id)
            if (response := surface.call("open", drain=False)).status != 200:
                return response
            self._surface, surface.anchor = surface, response.json()["anchor"]
        response = self._surface.call(intent, drain=False, **fields)
        if response.status == 401:  # The session has ended.
            self._surface = None
            return self._call_api(intent, **fields)
        return response
