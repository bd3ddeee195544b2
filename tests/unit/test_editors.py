"""The editors of shared files, fuzzed: no crash, and removal gives back every byte."""

import json
import tomllib
from contextlib import suppress

from hypothesis import given, reject
from hypothesis import strategies as st

from skillkit._base.errors import Unreadable
from skillkit._formats.editors.base import MISSING, Address
from skillkit._formats.editors.blocks import BlockEditor, escape_markers
from skillkit._formats.editors.jsonc import JsonEditor
from skillkit._formats.editors.toml import TomlEditor

trivia = st.lists(st.sampled_from([" ", "\n", "\n  ", "\t", "\n\n", "// , }\n", "/* ] */"]), max_size=3).map(
    "".join
)
words = st.text(max_size=8)
values = (
    words
    | st.booleans()
    | st.lists(words, max_size=2)
    | st.dictionaries(words, words, min_size=1, max_size=2)
)
keys = st.lists(st.sampled_from(["a", "b", "c d"]), max_size=2).map(tuple)


@st.composite
def jsonc(draw, depth=0):
    members = [
        f'{draw(trivia)}"{key}"{draw(trivia)}:{draw(trivia)}{draw(jsonc(depth + 1))}{draw(trivia)}'
        for key in draw(st.lists(st.sampled_from(["a", "b"]), unique=True, max_size=2 if depth < 2 else 0))
    ]
    if draw(st.booleans()):
        members.append(f'{draw(trivia)}"url": "http://x"{draw(trivia)}')
    if draw(st.booleans()):
        members.append(f'"list":[{draw(trivia)}{draw(st.sampled_from(["", "1", "1,"]))}{draw(trivia)}]')
    comma = draw(st.sampled_from(["", ","])) if members else ""
    return f"{{{','.join(members)}{comma}{draw(trivia)}}}"


TOML_LINES = [
    "",
    "# [a]",
    "#:schema x",
    "k = 1  # why",
    "a.x = 1",
    "b = { y = 2 }",
    "b = {}",
    "b = { }",
    "b = {y = 2,z = 3}",
    "[a]",
    "  [ a . b ]  # why",
    '["c d"]',
    "[[list]]",
    'text = """\n[b]\n"""',
    "quotes = '''\n\"\"\" ] # '' ''''",
    'escapes = ["\\"[", \'\\\', """\\"""\n[""""]  # [',
    "array = [\n  [1],\n]",
]


def is_toml(text):
    with suppress(tomllib.TOMLDecodeError):
        return tomllib.loads(text) is not None
    return False


toml = st.lists(st.sampled_from(TOML_LINES), max_size=6).map("\n".join).filter(is_toml)
saved_as = st.sampled_from([str, lambda text: text.replace("\n", "\r\n"), lambda text: f"\ufeff{text}"])


def assert_round_trip(kind, text, entries, data):
    editor, containers = kind(text), set()
    for address, value in entries.items():
        containers.update(editor.put(address, value))
    at_once = kind(text)
    assert (set(at_once.put_all(entries)), at_once.text) == (containers, editor.text)
    at_once.remove_all(entries)
    assert all(at_once.prune(container) for container in sorted(containers, key=len, reverse=True))
    assert at_once.bom + at_once.text == text

    editor = kind(editor.bom + editor.text)
    editor.put_all(entries)
    assert {address: editor.get(address) for address in entries} == entries
    for address in data.draw(st.permutations(list(entries))):
        editor.remove(address)
        assert editor.get(address) is MISSING
    for container in sorted(containers, key=len, reverse=True):
        assert editor.prune(container)
    assert editor.bom + editor.text == text


@given(
    st.tuples(trivia, jsonc() | st.just(""), trivia).map("".join),
    saved_as,
    st.lists(st.tuples(keys, values, st.booleans()), max_size=5),
    st.data(),
)
def test_json(text, save, additions, data):
    entries = {}
    for n, (key, value, is_member) in enumerate(additions):
        address = Address((*key, "list"), f"@mark{n}") if is_member else Address((*key, f"new{n}"))
        entries[address] = [f"@mark{n}", value] if is_member else value
    assert_round_trip(JsonEditor, save(text), entries, data)


@given(st.dictionaries(words, values, max_size=3), st.sampled_from([None, 2, "\t"]), keys, values)
def test_plain_json_stays_plain_json(original, indent, key, value):
    editor = JsonEditor(json.dumps({"theirs": original}, indent=indent))
    editor.put(Address((*key, "new")), value)
    assert json.loads(editor.text)["theirs"] == original


@given(toml, saved_as, st.lists(st.tuples(keys, values), max_size=3), st.data())
def test_toml(text, save, additions, data):
    entries = {Address((*key, f"new{n}")): value for n, (key, value) in enumerate(additions)}
    assert_round_trip(TomlEditor, save(text), entries, data)


@given(
    st.text("a \n", max_size=8),
    saved_as,
    st.lists(st.text() | st.just("<!-- skillkit:end 0 -->"), max_size=2),
    st.data(),
)
def test_blocks(text, save, bodies, data):
    entries = {
        Address((str(n),)): escape_markers(body.replace("\r", "")).strip() for n, body in enumerate(bodies)
    }
    assert_round_trip(BlockEditor, save(text), entries, data)


@given(st.sampled_from([JsonEditor, TomlEditor, BlockEditor]), st.text('{}[]",:=/*\\\n\r a1.#'), keys)
def test_any_text_is_edited_or_refused(kind, text, key):
    address = Address((*key, "new"))
    with suppress(Unreadable):
        editor = kind(text)
        editor.put(address, "value")
        assert editor.get(address) == "value"


@given(
    st.sampled_from([JsonEditor, TomlEditor]), st.lists(st.tuples(keys, values), max_size=5), st.booleans()
)
def test_entries_that_lie_in_each_other_are_put_as_if_one_by_one(kind, additions, is_second_time):
    entries = {Address(("top", *key)): value for key, value in additions}
    one_by_one = kind(kind.seed)
    try:
        for address, value in entries.items() if is_second_time else ():
            one_by_one.put(address, value)
        at_once = kind(one_by_one.text)
        for address, value in entries.items():
            one_by_one.put(address, value)
    except Unreadable:
        reject()
    at_once.put_all(entries)
    assert at_once.get(Address(("top",))) == one_by_one.get(Address(("top",)))
