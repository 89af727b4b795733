"""One Turnline function in a worker process. It runs as deployed, except for a scripted model and an offset clock."""

import sys
from dataclasses import replace
from datetime import timedelta
from importlib import import_module

from turnline.aws.clients import AwsClients
from turnline.bootstrap import build_runtime
from turnline.clock import Clock
from turnline.settings import read_settings


class _OffsetClock(Clock):
    offset = timedelta()

    def now(self):
        return super().now() + self.offset

    def get_timestamp(self):
        """Follow `offset` within a conversation. The week between two would expire the cache of secrets."""
        return super().get_timestamp() + (self.offset % timedelta(weeks=1)).total_seconds()


_function = import_module(f"turnline_functions.{sys.argv[2]}")
_prompts = []
_runtime = build_runtime(read_settings(), AwsClients(), clock=_OffsetClock())
if sys.argv[2] == "decide":
    from support.reference import create_reference_model
    from turnline_infra.local.fakes import FixedModelFactory

    _runtime = replace(_runtime, models=FixedModelFactory(_model := create_reference_model()))
    _prompts = _model.prompts


def handler(event, context):
    _runtime.clock.offset = timedelta(seconds=context.clock_moved_by)
    return _function.handle_event(_runtime, event)


def pop_prompt_sizes():
    sizes = [prompt.characters for prompt in _prompts]
    _prompts.clear()
    return sizes
