"""Draws a seeded sample of lint's findings, to be labelled. Usage: lint_sample.py CORPUS..."""

import json
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path

SEED = 2
SAMPLE_SIZES = {"error": 30, "warning": 20}


def main(corpora: list[str]) -> None:
    findings = []
    for corpus in corpora:
        command = [sys.executable, "-m", "skillkit", "-C", corpus, "lint", ".", "--json"]
        report = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
        severities = Counter(finding["severity"] for finding in report["findings"])
        print(f"{corpus}: {report['items']} items, {dict(severities)}")
        findings += [{**finding, "path": Path(corpus, finding["path"])} for finding in report["findings"]]
    for severity, size in SAMPLE_SIZES.items():
        population = [finding for finding in findings if finding["severity"] == severity]
        for finding in random.Random(SEED).sample(population, min(size, len(population))):
            print("{path}:{line}: {severity}: {message} [{code}]".format_map(finding))


if __name__ == "__main__":
    main(sys.argv[1:])
