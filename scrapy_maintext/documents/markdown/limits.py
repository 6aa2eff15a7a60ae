"""A few bytes of Markdown can stand for thousands of cells or long links. Such a document is refused as it grows."""

from __future__ import annotations

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from ...errors import LimitError

_TOKENS_OF_ELEMENT = 3  # Its start, its text and its end.
_SPARE_ELEMENTS, _SPARE_CHARACTERS = 5_000, 200_000  # Short rows are filled up, and references repeat an address.
_LINK_GROWTH = 20
_DEEPEST = 100  # Each level of a list counts twice.


class _Tokens(list[Token]):
    """They may make an element for each character of the source, and no more."""

    def __init__(self, source: str, max_elements: int) -> None:
        self._in_proportion, self._max_elements = len(source) + _SPARE_ELEMENTS, max_elements

    def append(self, token: Token) -> None:
        elements = len(self) // _TOKENS_OF_ELEMENT
        if elements > self._max_elements:
            raise LimitError.past("max_elements", self._max_elements, "elements")
        if elements > self._in_proportion:
            raise LimitError("the Markdown has tables with far more cells than it has characters")
        super().append(token)


def limits_plugin(parser: MarkdownIt) -> None:
    parser.options["maxNesting"] = _DEEPEST + 10  # There the parser would drop the rest, with no word.
    parser.core.ruler.before("block", "bound_tokens", _bound_tokens)
    parser.block.ruler.before(parser.block.ruler.get_all_rules()[0], "check_depth", _check_depth)
    parser.core.ruler.push("check_links", _check_links)


def _bound_tokens(state: StateCore) -> None:
    state.tokens = _Tokens(state.src, state.env["options"].max_elements)


def _check_depth(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    if state.level > _DEEPEST:
        raise LimitError(f"the Markdown has lists or quotes over {_DEEPEST // 2} levels deep")
    return False


def _check_links(state: StateCore) -> None:
    values = (value for block in state.tokens for token in block.children or () for value in token.attrs.values())
    if sum(len(str(value)) for value in values) > _LINK_GROWTH * len(state.src) + _SPARE_CHARACTERS:
        raise LimitError(f"the Markdown's links repeat to over {_LINK_GROWTH} times its size")
