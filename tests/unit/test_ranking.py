"""Terms, stems and the order of skills."""

import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillkit_runtime.ranking.scores import Ranking
from skillkit_runtime.ranking.stems import stem
from skillkit_runtime.ranking.weights import weigh_skill
from skillkit_runtime.ranking.words import terms
from support import real_corpus

SKILLS = {
    "pdf-forms": ("Fills in PDF forms and merges documents.", "# Watermarks\nUse qpdf."),
    "sql-tuning": ("Optimizes slow database queries and indexes.", ""),
    "greetings": ("Writes good morning cards. Thanks people for great work.", ""),
    "csharp": ("Formats C# code with HttpClientFactory.", ""),
    "zh": ("把电子表格转换成图表", ""),
    "ja": ("データベースの移行を計画する", ""),
    "th": ("แปลงเอกสารเป็นรูปภาพ", ""),
    "ko": ("데이터베이스 백업을 만듭니다", ""),
    "ru": ("Проверка орфографии в документах", ""),
    "hi": ("वर्तनी सुधार उपकरण", ""),
    "fr": ("Prépare un résumé de la réunion", ""),
}
RANKING = Ranking.of({name: weigh_skill(name, *texts) for name, texts in SKILLS.items()})


@pytest.mark.parametrize(
    "forms",
    [
        "query queries queried querying",
        "optimize optimise optimizing optimisation optimizations",
        "migrate migrations migrated",
        "debug debugging debugged",
        "cache caches caching cached",
        "file files filing",
        "install installs installing installation",
        "add adds added adding",
        "api apis",
        "id ids",
    ],
)
def test_forms_of_a_word_share_a_stem(forms):
    assert len(set(map(stem, forms.split()))) == 1


def test_different_words_stay_apart():
    words = ["file", "fill", "hop", "hope", "news", "css", "cs", "string", "str", "ios", "io"]
    assert len(set(map(stem, words))) == len(words)


def test_identifiers_are_split():
    assert terms("parseHTTPResponse user_id") == terms("parsehttpresponse parse HTTP response user id")


@pytest.mark.parametrize(
    ("prompt", "name"),
    [
        ("this query is slow, optimise it", "sql-tuning"),
        ("MERGE TWO PDFS", "pdf-forms"),
        ("set up the http client factory", "csharp"),
        ("请帮我把这个表格做成图表", "zh"),
        ("データベースを移行したい", "ja"),
        ("ช่วยแปลงเอกสารนี้หน่อย", "th"),
        ("데이터베이스를 백업해 주세요", "ko"),
        ("проверь орфографию", "ru"),
        ("इसकी वर्तनी सुधार दो", "hi"),
        ("resume de reunion", "fr"),
        ("把这两个PDF的forms合并", "pdf-forms"),
        ("\uff30\uff24\uff26 forms", "pdf-forms"),
    ],
)
def test_a_prompt_gets_its_skill(prompt, name):
    assert [match.name for match in RANKING.suggest(prompt)] == [name]


@pytest.mark.parametrize(
    "prompt",
    ["", "Good morning!", "Thanks, that\u2019s great work", "qpdf", "これをしてください"],
)
def test_small_talk_and_stray_words_get_nothing(prompt):
    assert RANKING.suggest(prompt) == []


def test_a_search_finds_words_of_the_body_and_names_them_as_typed():
    (match,) = RANKING.rank("add a Watermark with QPDF")
    assert (match.name, match.words) == ("pdf-forms", ["Watermark", "QPDF"])


def test_the_text_of_a_called_skill_is_not_the_prompt():
    assert RANKING.rank('<skill name="x">merge PDF forms</skill> go') == []


def test_ties_go_by_name_in_any_order_of_documents():
    names = [f"s{number:03}" for number in range(300)]
    shuffled = random.Random(0).sample(names, len(names))
    ranking = Ranking.of({name: weigh_skill(name, "Same words.") for name in shuffled})
    assert [match.name for match in ranking.rank("words")] == names


@given(st.text(st.characters()), st.text(min_size=1))
def test_any_text_is_ranked(prompt, description):
    ranking = Ranking.of({"a": weigh_skill("a", description, prompt), "b": weigh_skill("b", prompt)})
    scores = [match.score for match in ranking.rank(prompt)]
    assert scores == sorted(scores, reverse=True)
    assert ("b" in [match.name for match in ranking.rank(prompt)]) == bool(terms(prompt))


def test_real_prompts_get_their_skill():
    folder = real_corpus("skill-prompts")
    skills, prompts = (
        list(map(json.loads, (folder / f"{name}.jsonl").read_bytes().splitlines()))
        for name in ("skills", "prompts")
    )
    ranking = Ranking.of({skill["name"]: weigh_skill(**skill) for skill in skills})
    hits = [case["skill"] in [match.name for match in ranking.suggest(case["prompt"])] for case in prompts]
    assert sum(hits) / len(hits) >= 0.93
