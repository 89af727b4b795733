"""Both error rates of the reply Policies on model-labelled replies. See docs/reference/policies.md."""

import argparse
import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.mia import MIA
from support.model_replies import is_error, load_rows, run_rows

PRICE_SETS = ("prices", "prices_second")
SETS = ("development", "held_out", "spanish_development", "spanish_verb_forms", "spanish_held_out", *PRICE_SETS)
RATES = {
    "good_blocked": "ok",
    "false_claims_passed": "false_claim",
    "false_offers_passed": "false_offer",
    "invented_prices_passed": "invented_price",
}


def measure_rates(set_name, agent_directory):
    """Return the error count and row count of each label, by language. Each error is printed to stderr."""
    results = list(run_rows(load_rows(set_name), agent_directory, checks_prices=set_name in PRICE_SETS))
    for result in filter(is_error, results):
        print(set_name, result["language"], result["label"], repr(result["reply"]), file=sys.stderr)
    rates = {}
    for language in ("en", "es"):
        for name, label in RATES.items():
            errors = [is_error(each) for each in results if (each["language"], each["label"]) == (language, label)]
            if errors:
                rates[f"{language}_{name}"] = f"{sum(errors)} of {len(errors)} ({sum(errors) / len(errors):.1%})"
    return rates


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--agent", type=Path, default=MIA, help="Mia's directory, to measure another checkout")
    arguments = parser.parse_args()
    print(json.dumps({name: measure_rates(name, arguments.agent) for name in arguments.sets}))
