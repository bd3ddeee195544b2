"""How a plugin lets `skillkit eval` put prompts to its harness."""

from skillkit._model.evaluation import (
    Answered,
    Called,
    Evaluator,
    Event,
    Failed,
    Login,
    Spent,
    Trial,
    pick,
    skill_at,
    skills_at,
)

__all__ = [
    "Answered",
    "Called",
    "Evaluator",
    "Event",
    "Failed",
    "Login",
    "Spent",
    "Trial",
    "pick",
    "skill_at",
    "skills_at",
]
