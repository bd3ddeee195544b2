"""A source of skills for installing on demand."""

from support import skill

SEARCH = "search-skill-library"
PDF_PROMPT = "Merge these two PDF forms"
LIBRARY = {
    **skill("pdf-forms", "PDF-BODY says how.\n", description="Fills in PDF forms and merges documents."),
    **skill("sql-tuning", "SQL-BODY says how.\n", description="Optimizes slow database queries."),
    **skill("helm-charts", description="Packages Kubernetes applications as Helm charts."),
    **skill("pdf-shredder", description="Destroys PDF forms.", disable_model_invocation=True),
}


def many_skills(number):
    """Each has a long description, and shares its subject with nine others."""
    files = {}
    for n in range(number):
        description = (
            f"Calibrates the gadget{n // 10} and its sprocket{n // 10}. " + "It does so with care. " * 20
        )
        files |= skill(f"calibrating-gadgets-of-type-{n}", description=description.strip())
    return files
