"""Finds the accordion and tab panels of a page that a visible control opens."""

from collections.abc import Iterator, Set
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

_TOGGLE_ATTRIBUTES = ("data-bs-toggle", "data-toggle")
_TARGET_ATTRIBUTES = ("data-bs-target", "data-target")
_PANEL_TOGGLES = ("collapse", "tab", "pill", "list")
"""Bootstrap's other toggles open dialogs, menus and tooltips."""
_CONTROL_SELECTOR = """
    button, [role=button], [role=tab], [aria-expanded], [aria-controls],
    [data-bs-toggle], [data-toggle], [data-bs-target], [data-target]
"""


class Panel(NamedTuple):
    element: LexborNode
    control: LexborNode


def find_panels(tree: LexborHTMLParser, hidden_ids: Set[int], unreachable_ids: Set[int]) -> list[Panel]:
    """Return each panel with one control, which is visible on load or inside another returned panel.

    `hidden_ids` are the `mem_id`s of elements that a control can show, and `unreachable_ids` those that none can.
    """
    elements_by_id = {node.id or "": node for node in reversed(tree.css("[id]"))}
    controls = {node.mem_id: node for node in tree.css(_CONTROL_SELECTOR) if not _opens_popup(node)}
    targets = {key: _list_targets(tree, control, elements_by_id) for key, control in controls.items()}
    for element in tree.css("[aria-labelledby]"):
        for label in _resolve_ids(element, "aria-labelledby", elements_by_id):
            # The label is the control, or the header that wraps it.
            control = label if label.mem_id in controls else label.css_first(_CONTROL_SELECTOR)
            if control and targets.get(control.mem_id) == []:
                targets[control.mem_id].append(element)
    # The order gives a panel its own control in preference to an "Expand all" button.
    pending = [
        Panel(element, control)
        for control in sorted(controls.values(), key=lambda control: len(targets[control.mem_id]))
        for element in targets[control.mem_id] or _list_adjacent_panel(control, hidden_ids)
        if element.mem_id in hidden_ids or _is_disclosure(control)
    ]
    panels: dict[int, Panel] = {}
    while True:
        closed_ids = unreachable_ids | (hidden_ids - panels.keys())
        opened = {
            panel.element.mem_id: panel
            for panel in reversed(pending)
            if panel.element.mem_id not in panels
            and not any(node.mem_id in closed_ids for node in iter_ancestors(panel.control))
        }
        if not opened:
            return list(panels.values())
        panels |= opened


def iter_ancestors(node: LexborNode | None) -> Iterator[LexborNode]:
    """Yield `node`, and then each element that contains it."""
    while node and node.is_element_node:
        yield node
        node = node.parent


def _get_toggle(control: LexborNode) -> str | None:
    return next(filter(None, map(control.attributes.get, _TOGGLE_ATTRIBUTES)), None)


def _opens_popup(control: LexborNode) -> bool:
    has_popup = control.attributes.get("aria-haspopup", "false") != "false"
    return has_popup or _get_toggle(control) not in (None, *_PANEL_TOGGLES)


def _is_disclosure(control: LexborNode) -> bool:
    """Return whether `control` shows and hides its target, unlike a carousel's or a search form's button."""
    attributes = control.attributes
    return "aria-expanded" in attributes or attributes.get("role") == "tab" or bool(_get_toggle(control))


def _resolve_ids(node: LexborNode, attribute: str, elements_by_id: dict[str, LexborNode]) -> list[LexborNode]:
    return [elements_by_id[each] for each in (node.attributes.get(attribute) or "").split() if each in elements_by_id]


def _list_targets(
    tree: LexborHTMLParser, control: LexborNode, elements_by_id: dict[str, LexborNode]
) -> list[LexborNode]:
    """Return the elements that `control` names by selector, as in Bootstrap, or else in `aria-controls`."""
    selector = next(filter(None, map(control.attributes.get, (*_TARGET_ATTRIBUTES, "href"))), "")
    if element := elements_by_id.get(selector.removeprefix("#") or " "):
        return [element]
    try:
        matches = tree.css(selector) if selector.startswith((".", "#", "[")) else []
    except SelectolaxError:
        matches = []
    return matches or _resolve_ids(control, "aria-controls", elements_by_id)


def _list_adjacent_panel(control: LexborNode, hidden_ids: Set[int]) -> list[LexborNode]:
    """Return the hidden element after `control` or its wrapper, if `control` is collapsed or is a question."""
    text = control.text().strip()
    if control.attributes.get("aria-expanded") != "false" and "?" not in text:
        return []
    for wrapper in iter_ancestors(control):
        if wrapper.text().strip() != text:
            break
        sibling = wrapper.next
        while sibling and not sibling.is_element_node:
            sibling = sibling.next
        if sibling:
            return [sibling] if sibling.mem_id in hidden_ids else []
    return []
