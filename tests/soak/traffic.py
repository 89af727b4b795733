"""Generates batches of new and returning people, with concurrent outreach, staff actions and outages."""

from functools import partial

from soak import staff
from soak.customers import SimulatedPerson
from soak.external_systems import ExternalSystems
from soak.staff_bookings import StaffBookingSimulator

_OUTAGE_SERVICES = ("dynamodb", "sqs", "stepfunctions", "scheduler", "sns", "s3", "provider", "model")


class Traffic:
    def __init__(self, environment, network):
        self._environment, self._rng, self._network = environment, environment.rng, network
        self._staff_bookings = StaffBookingSimulator(environment, ExternalSystems(environment).diary)
        self.people, self.popular_times = [], {}
        self.open = True
        self._choose_popular_times()
        environment.time.call_later(0, self._start_batch)
        environment.on_preempt = self._inject_concurrent_input

    @property
    def active_people(self):
        return [person for person in self.people if person.number not in self._environment.ledger.erasures]

    def _choose_popular_times(self):
        for script in self._environment.profile.scripts:
            self.popular_times[script.yes] = self._rng.choice(script.times).format(self._rng.choice(script.days))

    def _start_batch(self):
        environment, rng = self._environment, self._rng
        if not self.open:
            return
        self._choose_popular_times()
        returning = rng.sample(self.active_people, min(len(self.active_people), 4))
        for person in returning + [self.create_person() for _ in range(8 - len(returning))]:
            if rng.random() < 0.85:
                person.start_visit()
            for probability, action in (
                (0.3, partial(self._invite_person, person)),
                (0.15, partial(staff.schedule_takeover, environment, person)),
                (0.3, partial(self._staff_bookings.change_bookings, person)),
                (0.06, person.link_devices),
                (0.07, partial(staff.erase_person, environment, person)),
            ):
                if rng.random() < probability:
                    environment.time.call_later(
                        rng.randrange(0, 300, 20), partial(self._act_for_person, person, action)
                    )
        if environment.faults.should_inject("outage", 0.25):
            environment.time.call_later(rng.uniform(20, 150), self._start_outage)
        if rng.random() < 0.15:
            seconds = rng.choice((30, 200, 5000))
            environment.time.call_later(rng.uniform(0, 250), partial(staff.pause_agent, environment, seconds))
        environment.time.call_later(rng.uniform(900, 8 * 3600), self._start_batch)

    def schedule_cancellation(self, waitlist_reply):
        release_slot = partial(self._staff_bookings.release_awaited_slot, waitlist_reply)
        self._environment.time.call_later(self._rng.choice((0, 60, 2400)), release_slot)

    def _act_for_person(self, person, action):
        if self.open and person.number not in self._environment.ledger.erasures:
            action()

    def create_person(self, provider=None):
        self.people.append(person := SimulatedPerson(self._environment, len(self.people), self, provider))
        self._network.phones[person.number] = person
        if self._rng.random() < 0.15:
            self._environment.stack.providers.without_rcs.add(person.number)
        return person

    def _invite_person(self, person):
        staff.send_invitation(self._environment, person)
        # The invitation and the opt-out use different queues, so they can be reordered.
        if self._rng.random() < 0.15:
            person.opt_out()

    def _inject_concurrent_input(self, job):
        environment = self._environment
        if "content" not in job:
            return
        person = self._network.phones[environment.ledger.customers[job["route"]["address"]]]
        if not self.open or person.number in environment.ledger.erasures:
            return
        is_agent_initiated = job["content"]["type"] in ("timer", "outreach")
        if (sample := self._rng.random()) < 0.015:
            staff.schedule_takeover(environment, person)
        elif sample < 0.019:
            staff.erase_person(environment, person)
        elif sample < 0.022:
            person.link_devices()
        elif sample < 0.04:
            self._staff_bookings.change_bookings(person)
        elif sample < 0.06:
            staff.send_invitation(environment, person)
        elif sample < (0.3 if is_agent_initiated else 0.08):
            person.opt_out()

    def _start_outage(self):
        """Make a random service unavailable. A long outage produces dead letters."""
        environment, seconds = self._environment, self._rng.choice((30, 200, 1000))
        service = self._rng.choice((*_OUTAGE_SERVICES, *environment.profile.external_services * 2))
        environment.faults.down_until[service] = environment.time.seconds + seconds

    def send_final_greetings(self):
        """With faults disabled, have every person send a greeting that must be answered, and return the greetings."""
        environment, people = self._environment, self.active_people
        for person in people:
            (person.phone or person.device).send_text("START", intent="start")
        environment.run_until()
        for person in people:
            staff.send_staff_action(environment, person, person.device, "hand-back")
        environment.run_until()
        environment.time.sleep(3600)
        posted_count = len(environment.ledger.posted)
        for person in people:
            person.device.send_text("hello")
        environment.run_until()
        return environment.ledger.posted[posted_count:]


class ScriptedTraffic(Traffic):
    """Runs one scenario instead of random batches. `steps` are a minute apart, and each applies to every person."""

    def __init__(self, environment, network, steps, person_count=1):
        super().__init__(environment, network)
        self.open = False
        for person in [self.create_person("twilio") for _ in range(person_count)]:
            for index, step in enumerate(steps):
                action = (
                    partial(step, environment, person) if callable(step) else partial(person.device.send_text, step)
                )
                environment.time.call_later(60 * index, action)
