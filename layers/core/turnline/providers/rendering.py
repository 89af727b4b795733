"""Renders a reply within its channel's limits, without dropping content."""

from collections.abc import Sequence

from turnline.channels.rendering.plain import MessagePart, convert_picker_to_chips, get_chip_labels
from turnline.conversation.inputs import Route
from turnline.conversation.outbox import Send
from turnline.conversation.reply import Message, RenderedMessage
from turnline.definition.agent import Agent
from turnline.definition.channels import DEFAULT_PROVIDERS
from turnline.providers.registry import get_provider


def render_sends(reply: Sequence[Message], route: Route, agent: Agent, *, window_open: bool) -> list[Send]:
    """Return the sends for `reply`. Raises ReplyWindowClosedError if a required WhatsApp template is missing."""
    return [
        Send(
            route=route, rendered=rendered, written=written, language=agent.language if agent.source_language else None
        )
        for message in reply
        if message.text.strip() or message.cards or message.chips or message.picker
        for rendered, written in _render_parts(message, route, agent, window_open)
    ]


def _render_parts(message: Message, route: Route, agent: Agent, window_open: bool) -> list[MessagePart]:
    if route.channel == "web":
        return [MessagePart(RenderedMessage(channel="web", text=message.text, chips=get_chip_labels(message)))]
    message = convert_picker_to_chips(message, agent.locale)
    # The console's playground previews a phone channel over the web, in the format of the channel's default provider.
    provider = DEFAULT_PROVIDERS[route.channel] if route.provider == "web" else route.provider
    support = get_provider(provider).channels[route.channel]
    if support.render_template and not window_open:
        return [support.render_template(message, agent)]
    return support.render(message, agent)
