"""Lint parses a text only if its searches show cause. So they must miss nothing that the parser finds."""

import re
from urllib.parse import unquote

from hypothesis import example, given
from hypothesis import strategies as st

from skillkit._features.lint.mentions import NamedPath, mentions_in, possible_paths
from skillkit._features.lint.outline import Outline
from skillkit._features.lint.skim import Skim

STARTS = ["", "", "", " ", "  ", "   ", "    ", "\t", "> ", ">", "- ", "1. ", "1.   ", "> - ", "  > "]
# fmt: off
LINES = [
    "", "", "Text.", "```", "```sh", "````", "``` ", "```a```", "```a|b", "~~~", "-|-", "---", "===",
    "<div>", "<pre>", "</pre>", "<!--", "-->", "<!-- a -->", "# A", "## B c", "## `d` *e*", "## ` f `", "# G #",
    "# _h_", "# I &amp; j", "# k|l", "[a](a.md)", "![b](b.png)", "[c](<c d.md>)", "[d](", "d.md)", "[e]: e.md",
    "[e]", "[f](https://example.com)", "[g](#a)", '<a href="h.md">', "`[i](i.md)`", "Read references/a.md.",
    "./scripts/b.py --all", "`${CLAUDE_SKILL_DIR}/c.sh`", "references/d.md[j](j.md)",
]
# fmt: on
starts, lines = st.sampled_from(STARTS), st.sampled_from(LINES)
fenced = st.builds(
    lambda start, inner: "\n".join(start + line for line in ("```", *inner, "```")),
    starts,
    st.lists(lines, max_size=3),
)
texts = st.lists(st.builds(str.__add__, starts, lines) | fenced, max_size=8).map("\n".join)


@given(texts)
@example("- a\n  ```\nb\n  ```")
@example("<div>\n```\n\n```")
@example("> ```\n\n> ```")
@example("```\n# A\n```")
@example("a\n    ```\n    [a](a.md)\n    ```")
@example(">references/a.md")
def test_a_skim_misses_nothing(text):
    skim, outline = Skim(text), Outline(text)

    assert not skim.is_plain or all(fence.is_closed for fence in outline.fences)
    assert skim.anchors <= outline.anchors
    if skim.link_targets is not None:
        assert {unquote(link.text) for link in outline.links if ":" not in link.text} <= skim.link_targets
    for paragraph in (*outline.paragraphs, *outline.comments):
        assert all(word in skim.prose for word in re.findall(r"\w+", paragraph.text))
    assert {NamedPath(found.path, found.variable) for found in mentions_in(outline)} <= possible_paths(text)


def test_ordinary_markdown_needs_no_parser():
    skim = Skim("# The `a` tool\n\n1. See [b](b.md#c):\n   ```c\n   d[0](e)\n\n   ```\n\n> ```\n> <f>\n> ```")
    assert (skim.is_plain, skim.anchors, skim.link_targets) == (True, {"the-a-tool"}, {"b.md#c"})
