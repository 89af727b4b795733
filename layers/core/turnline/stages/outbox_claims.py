"""The outbox tasks that the commit claims for its courier, which saves the courier a write before it runs them."""

from turnline.clock import Clock
from turnline.conversation.outbox import Event, Notification, Receipt, Send
from turnline.ids import generate_id
from turnline.providers.registry import get_provider
from turnline.store.outbox import MAX_COMMIT_CLAIM_AGE, TaskProgress, serialize_progress


def build_commit_claims(clock: Clock, receipt: Receipt) -> dict[str, str]:
    """Return, by path, the serialized progress that claims each task of `receipt` that is safe to repeat.

    If the courier never receives the commit's result, a claimed task looks like an interrupted one. A send that its
    provider does not deduplicate would then never be made, so the courier claims those itself. It also claims every
    send after the first, because those can wait for longer than a lease.
    """
    paths = [str(index) for index, task in enumerate(receipt.outbox) if isinstance(task, Notification | Event)]
    match receipt.outbox:
        case (Send(route=route), *_) if route.provider != "web" and get_provider(route.provider).deduplicates_sends:
            paths.append("0")
    if not paths:
        return {}
    # The latest time at which the claim can be used, so that a yes typed before the send never counts as its answer.
    stamp = clock.get_timestamp() + MAX_COMMIT_CLAIM_AGE.total_seconds()
    progress = TaskProgress(state="sending", claim=generate_id(), at=clock.now(), stamp=stamp)
    return dict.fromkeys(paths, serialize_progress(progress))
