"""A simulated person, who has a queue of goals and responds to the last message received."""

import re
from collections import deque
from functools import partial

from soak.checks.wording import WAITLIST_ENTRY
from soak.devices import BrowserClient, PhoneClient
from support.api_clients import post_json
from support.files import PNG

SEND_INTERVAL_SECONDS = 20
"""Everyone sends at multiples of this interval, so that their messages coincide."""

_YES_NO_QUESTION = re.compile(r"\b(Yes|YES|Sí|SÍ)\b|_reminder\(|waitlist_offer\(")
_WAITLIST_HINT = re.compile("can put you on the waitlist|reply WAITLIST|Puedo anotarle|LISTA DE ESPERA")
_TIME_QUESTION = re.compile(r"\b(When|Cuándo)\b.*\?|\b(free|libres)\b|consult_invite|Which day|Qué día")


class SimulatedPerson:
    def __init__(self, environment, index, traffic, provider=None):
        self._environment, self._rng, self._traffic = environment, environment.rng, traffic
        self.number = f"+1212{2_000_000 + index}"
        # The surname is unique, so that a search for it finds this person's data.
        self.name = "Ada Mar" + "".join("bdfgklnprt"[int(digit)] + "o" for digit in f"{index:03}")
        self.order = f"TT-{10_000 + index}"
        self.script = self._rng.choice(environment.profile.scripts)
        provider = provider or self._rng.choice((*environment.profile.providers * 2, "web"))
        self.device = self._create_device(provider)
        self.devices = [self.device]
        self._goals, self._last_message, self._old_chips = deque(), None, deque(maxlen=12)
        self.has_opted_out = self._is_action_scheduled = self._is_awaiting_reply = False

    @property
    def phone(self):
        return next((device for device in self.devices if device.provider != "web"), None)

    def _create_device(self, provider):
        if provider == "web":
            return BrowserClient(self._environment, self.number, self.receive_message)
        return PhoneClient(self._environment, self.number, provider)

    def start_visit(self):
        script = self.script
        goals = (*[script.start] * 5, *script.changes, (script.question,), (script.human,))
        first = [] if self.device.anchor else [script.start]
        self._goals += first + self._rng.choices(goals, k=self._rng.randint(1, 2))
        self._schedule_action(0)

    def link_devices(self):
        """Start to use a second device. The application links the two at a random time, before or after that."""
        environment, body = self._environment, {"account": self.number, "phone": self.number}
        if len(self.devices) > 1:
            return
        self.device = self._create_device("web" if self.phone else self._rng.choice(environment.profile.providers))
        self.devices.append(self.device)
        self.start_visit()
        environment.send_with_retries(
            lambda: post_json(environment.stack, "/v1/links", environment.stack.app_key, body, drain=False).status,
            customer=self.number,
            delay=self._rng.uniform(0, 160),
            on_acknowledged=lambda: environment.ledger.feature_counts.update(["links"]),
        )

    def receive_message(self, text, chips):
        self._last_message, self._is_awaiting_reply = (text, chips), False
        if WAITLIST_ENTRY.search(text):
            self._traffic.schedule_cancellation(text)
        self._old_chips += [(label, payload) for payload, label in chips.items() if label]
        self._schedule_action(0)

    def _schedule_action(self, seconds):
        time = self._environment.time
        if not self._is_action_scheduled:
            self._is_action_scheduled = True
            time.call_later(
                seconds + SEND_INTERVAL_SECONDS - time.seconds % SEND_INTERVAL_SECONDS, self._perform_action
            )

    def _perform_action(self):
        last_message, self._last_message, self._is_action_scheduled = self._last_message, None, False
        if not self._traffic.open or self.number in self._environment.ledger.erasures:
            return
        if self._is_awaiting_reply and self._rng.random() < 0.7:
            self._schedule_action(0)
        elif self._rng.random() < 0.04:  # The person abandons their goals.
            self._goals.clear()
        elif self.has_opted_out:
            self._act_after_opt_out()
        elif (last_message and self._answer_question(*last_message)) or self._start_next_goal():
            self._send_digression()
            self._is_awaiting_reply = True
            self._schedule_action(0)

    def _send_text(self, text):
        intent = {self.script.human: "human", self.script.urgent: "urgent"}.get(text)
        email = f"{self.name.split()[1].lower()}@example.com"
        self.device.send_text(text.format(name=self.name, order=self.order, email=email), intent=intent)

    def _answer_question(self, text, chips):
        """Answer the question in `text`, or return False. Matching its structure tolerates rewording."""
        rng, script, question = self._rng, self.script, text.partition("\n")[0]
        choices = " ".join([*chips.values(), text.partition("\n")[2]])
        if answers := next((each for pattern, each in script.answers.items() if re.search(pattern, text)), None):
            self._send_text(rng.choice(answers))
        elif _WAITLIST_HINT.search(text) and rng.random() < 0.7:
            self._send_text("waitlist" if script.yes == "yes" else "lista de espera")
        elif _YES_NO_QUESTION.search(f"{text} {choices}"):
            self._answer_yes_or_no(chips)
        elif re.search(r"\d:\d\d", choices) or _TIME_QUESTION.search(question):
            if rng.random() < 0.5:
                self._send_text(self._traffic.popular_times[script.yes])
            else:
                self._select_option(chips, 0, "1")
        elif choices.strip() and not self._goals:
            self._select_option(chips, 0, "1")
        else:
            if re.search(r"\d:\d\d", question) and rng.random() < 0.6:
                self._goals.appendleft(rng.choice(script.changes))
            return False
        return True

    def _answer_yes_or_no(self, chips):
        rng, script = self._rng, self.script
        if self._environment.agent.capabilities.scheduling and rng.random() < 0.08:
            # The yes is for the question on the screen, and races the question that the other time produces.
            self._send_text(rng.choice(script.times).format(rng.choice(script.days)))
            self._environment.time.call_later(rng.choice((0, 1, 10)), partial(self.device.send_text, script.yes))
            return
        index, word = (0, script.yes) if rng.random() < 0.88 else (1, "no")
        for _ in range(2 if rng.random() < 0.1 else 1):
            self._select_option(chips, index, word)

    def _select_option(self, chips, index, typed):
        payload, label = [*chips.items(), ("", ""), ("", "")][index]
        if label and self._rng.random() < 0.7:
            self._tap_chip(label, payload)
        else:
            self._send_text(typed)

    def _tap_chip(self, label, payload):
        """Tap on the device that displays the chip. A browser's chip id starts with a sequence number."""
        if device := next((each for each in self.devices if (each.provider == "web") == payload[0].isdigit()), None):
            device.send_text(label, payload)

    def _start_next_goal(self):
        if not self._goals:
            if self._rng.random() < 0.2:  # Only the burst's timer can answer this one.
                self._send_text(self._rng.choice(self.script.fragments))
            return False
        if self._rng.random() < 0.1:
            self._send_text(self._rng.choice(self.script.fragments))
        self._send_text(self._rng.choice(self._goals.popleft()))
        return True

    def _send_digression(self):
        """Randomly send another message, or switch provider or device, without waiting for the reply."""
        rng, script, device, sample = self._rng, self.script, self.device, self._rng.random()
        if sample < 0.02:
            self.opt_out()
        elif sample < 0.03:
            device.send_text("HELP", intent="help")
        elif sample < 0.08:
            messages = ("hello", script.question, "hmm", script.yes, "2", "👍", script.urgent, *script.fragments)
            self._send_text(rng.choice([each for each in messages if each]))
        elif sample < 0.1 and self._old_chips:
            self._tap_chip(*rng.choice(self._old_chips))
        elif sample < 0.13 and device.provider != "web":
            device.provider = rng.choice(self._environment.profile.providers)
        elif 0.13 <= sample < 0.15:
            device.send_file(PNG + self.name.encode())
        elif 0.15 <= sample < 0.2:
            self.device = rng.choice(self.devices)

    def opt_out(self):
        self.has_opted_out = True
        if self.device.provider == "web":  # In the web chat "stop" ends the Flow, and changes no consent.
            text = self._rng.choice(self.script.opt_outs)
            self.device.send_text(text, intent=None if text.lower().startswith("stop") else "stop")
        elif self._rng.random() < 0.3:
            self.device.opt_out_in_the_app()
        else:
            self.device.send_text(self._rng.choice(self.script.opt_outs), intent="stop")

    def _act_after_opt_out(self):
        sample, self._is_awaiting_reply = self._rng.random(), False
        if sample < 0.45:
            self.has_opted_out = False
            self.device.send_text("START", intent="start")
        elif sample < 0.55:
            self.device.send_text("HELP", intent="help")
        elif sample < 0.65:
            self.opt_out()
        elif sample > 0.85 or not self._start_next_goal():
            return
        self._schedule_action(0)
