"""Fuzzes the readers of files and messages under sanitizers."""
import argparse
import hashlib
import os
import re
import subprocess

from seeds import BUILD, SUBJECTS

LONGEST = 20_000


def corpus_of(subject):
    """It is kept for the next run, and an input that fails is put beside it."""
    corpus = BUILD / "corpus" / subject
    make_seeds, choices = SUBJECTS[subject]
    corpus.mkdir(parents=True, exist_ok=True)
    for seed in (seed + bytes([choice]) for seed in make_seeds() for choice in choices):
        (corpus / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    return corpus


def children_seconds():
    return os.times().children_user + os.times().children_system


def fuzz(subject, seconds):
    """The seconds are of CPU time, so it starts again if other work took some."""
    corpus = corpus_of(subject)
    start, inputs = children_seconds(), 0
    while (spent := children_seconds() - start) < seconds:
        result = subprocess.run(
            [BUILD / "tests" / "fuzz", corpus, f"-max_total_time={int(seconds - spent) + 10}",
             f"-max_len={LONGEST}", "-timeout=120", "-rss_limit_mb=4096",
             f"-artifact_prefix={corpus}-"],
            env=os.environ | {"FUZZ_SUBJECT": subject}, capture_output=True, errors="replace")
        if result.returncode:
            report = re.sub(r"(?m)^(#\d|\tNEW_FUNC).*\n", "", result.stderr)
            print(f"{subject}: FAILED\n{report[-6000:]}", flush=True)
            return False
        count, edges = re.search(r"#(\d+)\s+DONE\s+cov: (\d+)", result.stderr).groups()
        inputs += int(count)
    print(f"{subject}: {inputs:,} inputs in {spent:.0f} s reached {int(edges):,} edges", flush=True)
    return True


def main():
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("subjects", nargs="*", metavar="SUBJECT", help=", ".join(SUBJECTS))
    parser.add_argument("--seconds", type=int, default=600, help="for each")
    given = parser.parse_args()
    for subject in set(given.subjects) - set(SUBJECTS):
        parser.error(f"there is no subject {subject}")
    return not all([fuzz(subject, given.seconds) for subject in given.subjects or SUBJECTS])


if __name__ == "__main__":
    raise SystemExit(main())
