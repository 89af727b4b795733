"""Function memory, concurrency limits and warm-up settings."""

from turnline.aws.clients import AwsClients
from turnline_infra.blueprint.functions import COURIER, STAGE_FUNCTIONS
from turnline_infra.blueprint.queues import LIVE, OUTREACH
from turnline_infra.cloud.options import Options

MEMORY_MB = 1024
"""Sized for speed, since Lambda allocates CPU in proportion to memory.

`decide` needs the most: about 310 MB with the encoder and 50,000 passages.
"""

WARM_FUNCTIONS = ("webhook", "conversation", COURIER.name, *(function.name for function in STAGE_FUNCTIONS))
"""The functions whose latency delays a reply."""
WARM_INTERVAL_MINUTES = 5

MIN_CONCURRENCY_QUOTA = 100
"""Below this, the console, the webhooks and a burst of turns compete for executions. New accounts can have 10."""

_MAX_COURIERS = 1000
"""The highest maximum concurrency that Lambda accepts for an SQS event source."""
_MIN_WEBHOOK_RATE, _MAX_WEBHOOK_RATE = 2500, 10_000
"""The account's API Gateway quota in requests per second, in the smaller regions and in the larger."""


def fetch_concurrency_quota(aws: AwsClients) -> int:
    """Return how many concurrent Lambda executions the account has that no function reserves."""
    return int(aws.get_client("lambda").get_account_settings()["AccountLimit"]["UnreservedConcurrentExecutions"])


def compute_courier_limits(options: Options) -> dict[str, int]:
    """Return the courier's maximum concurrency by queue name.

    The total is under half of the available concurrency, since each courier blocks on a stage function.
    """
    total_limit = min(options.concurrency, options.account_concurrency or options.concurrency) * 2 // 5
    outreach_limit = min(max(2, total_limit // 10), _MAX_COURIERS)
    return {LIVE.name: min(max(2, total_limit - outreach_limit), _MAX_COURIERS), OUTREACH.name: outreach_limit}


def compute_webhook_rate(options: Options) -> int:
    """Return the webhook rate limit per second. It scales with concurrency, so the API is not the bottleneck."""
    return min(max(_MIN_WEBHOOK_RATE, 2 * options.concurrency), _MAX_WEBHOOK_RATE)
