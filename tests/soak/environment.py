"""A single-threaded event loop that simulates Lambda's pollers, the timers and every caller's retries."""

import json
import random
from http import HTTPStatus

from soak.faults import FaultInjector, FaultRates
from soak.ledger import Ledger

_MAX_PREEMPTION_DEPTH = 3
_MAX_ATTEMPTS = 60
_CONSOLE_POLL_SECONDS = 3
_MAX_UNEXPECTED_ERRORS = 20
"""Stops a run in which a function always crashes, whose dead letters would be redriven indefinitely."""
_MAX_DURATION_SECONDS = 80 * 86400
"""Stops a non-terminating run before its first receipts expire."""


class Environment:
    def __init__(self, stack, time, seed, profile, rates=None):
        [self.agent] = stack.agents.values()
        self.stack, self.time, self.profile = stack, time, profile
        self.rng, self.ledger = random.Random(seed), Ledger(self.agent.id, time)
        # Each seed has its own fault rates: low rates reach late Flow steps, and high rates combine faults.
        rates = rates or FaultRates(self.rng.choice((0.015, 0.03, 0.06)), self.rng.choice((0.05, 0.1, 0.3)))
        self.faults = FaultInjector(self, rates)
        self.queues = list(stack.aws.queues.values())
        self._delivering, self._depth, self._serving = [], 0, False
        self._execution_inputs = []
        self.on_preempt = lambda job: None
        """Called with the job being preempted, so that concurrent input can target the same conversation."""
        self._queues_awaiting_redrive = set()
        self.end_seconds = time.seconds + _MAX_DURATION_SECONDS

    def run_until(self, is_done=lambda: False):
        """Run until `is_done()` is true or no event is pending."""
        while not is_done() and len(self.ledger.unexpected_errors) < _MAX_UNEXPECTED_ERRORS:
            if self.process_next_event():
                continue
            timer = self.stack.aws.scheduler.next_due
            hidden = [each.hidden_until for queue in self.queues for each in queue.messages]
            times = [self.time.next_due, timer and timer.timestamp(), *hidden]
            if not (future_times := [at for at in times if at and self.time.seconds < at < self.end_seconds]):
                return
            self.time.seconds = min(future_times)

    def process_next_event(self):
        """Process one due event or message, and return whether there was one."""
        # The gateway serves one request at a time, so only a courier can preempt a request.
        if not self._serving and (callback := self.time.pop_due_callback()):
            self._serving = True
            callback()
            self._serving = False
            return True
        self.stack.aws.scheduler.fire_due()
        for queue in self.rng.sample(self.queues, len(self.queues)):
            message = queue.receive()
            self._schedule_redrive(queue)
            if message:
                if self.faults.should_inject("delayed in the queue", 0.02):
                    queue.change_visibility(message.handle, self.rng.uniform(1, 90))
                    queue.finish_delivery(message, handled=False)
                elif self.faults.should_inject("set aside as a dead letter", 0.008):
                    message.receives = queue.blueprint.max_receives
                    queue.receive_again(message)
                else:
                    self._deliver_message(queue, message)
                return True
        return False

    def _schedule_redrive(self, queue):
        """Schedule a redrive of the dead letters of `queue`, as an operator would after the alarm."""
        if queue.dead and queue not in self._queues_awaiting_redrive:
            self._queues_awaiting_redrive.add(queue)
            self.time.call_later(
                self.rng.uniform(30, 600),
                lambda: (self._queues_awaiting_redrive.remove(queue), queue.redrive_dead_letters()),
            )

    def preempt_function(self):
        """Suspend the running function while its message is redelivered or other events are processed."""
        if self._depth == _MAX_PREEMPTION_DEPTH:
            return
        self._depth += 1
        if self._delivering:
            queue, message = self._delivering[-1]
            self.on_preempt(json.loads(message.body))
            if message in queue.messages and self.faults.should_inject("run twice at once", 0.4):
                queue.finish_delivery(message, handled=False)
                if queue.receive_again(message):
                    self._deliver_message(queue, message)
        self.time.sleep(self.rng.choice((0.01, 0.5, 4)))
        for _ in range(self.rng.choice((0, 2, 5, 10))):
            self.process_next_event()
        self._depth -= 1

    def sleep(self, seconds):
        """Advance the clock for a function. While the console waits for a turn, couriers process the queues."""
        if self.faults.running and self.faults.running[-1].function == "console":
            seconds = max(seconds, _CONSOLE_POLL_SECONDS)
            for _ in range(5):
                self.process_next_event()
        self.time.sleep(seconds)

    def intercept(self, call, proceed):
        if call.operation != "start_sync_execution":
            return proceed()
        self._execution_inputs.append(call.request["input"])
        try:
            return proceed()
        finally:
            self._execution_inputs.pop()

    def get_current_input(self):
        """Return the input of the innermost running execution, which can outlive its courier."""
        return json.loads(self._execution_inputs[-1])

    def call_when_queues_advance(self, callback, messages=None):
        """Call `callback` once `messages`, by default all that are now queued, have been processed."""
        queued = {message.body for queue in self.queues for message in (*queue.messages, *queue.dead)}
        if pending := queued if messages is None else queued & messages:
            self.time.call_later(5, lambda: self.call_when_queues_advance(callback, pending))
        else:
            callback()

    def send_with_retries(self, request, posted=None, *, customer=None, delay=0, on_acknowledged=None, may_repeat=True):
        """Retry `request()`, which returns an HTTP status, until it succeeds. It may be delayed or duplicated.

        It is abandoned if staff begin to erase `customer`, because it would legitimately create a new person.
        """

        def attempt_request(attempt_count=0):
            if customer in self.ledger.erasures:
                return
            if posted:
                posted.attempt_indexes.append(self.ledger.next_event_index())
            status = request()
            if posted:
                posted.response_indexes.append(self.ledger.next_event_index())
            if (status >= 500 or status == HTTPStatus.TOO_MANY_REQUESTS) and attempt_count < _MAX_ATTEMPTS:
                self.time.call_later(min(2**attempt_count, 120), lambda: attempt_request(attempt_count + 1))
            elif status >= 300:
                self.ledger.unexpected_errors.append(f"{request.__qualname__} was answered with {status}.")
            else:
                if posted:
                    posted.acknowledged = True
                # SQS's deduplication window is five minutes.
                if may_repeat and self.faults.should_inject("sent twice", 0.06):
                    self.time.call_later(self.rng.choice((0, 5, 400, 4000)), attempt_request)
                if on_acknowledged:
                    on_acknowledged()

        if posted:
            posted.customer, posted.written_index = customer, self.ledger.next_event_index()
            posted.written_seconds = self.time.seconds
            self.ledger.posted.append(posted)
        delay += self.rng.uniform(1, 60) if self.faults.should_inject("sent late", 0.04) else 0
        self.time.call_later(delay, attempt_request)

    def _deliver_message(self, queue, message):
        self._delivering.append((queue, message))
        try:
            self.stack.poller.deliver(queue, message)
        finally:
            self._delivering.pop()
