from authoring.linting import pdf, places


def test_a_malformed_evaluation_is_found_in_either_place(corpus, home):
    files = {
        "evaluations/skills/pdf/trigger.json": '[\n{"query": "a"}]',
        "skills/pdf/evals/evals.json": '{"evals": []}',
    }
    assert places(corpus(pdf() | files)) == [
        "evaluations/skills/pdf/trigger.json:2 evaluation",
        "skills/pdf/evals/evals.json:1 evaluation",
    ]
