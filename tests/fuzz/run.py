"""Fuzzes the readers of files under sanitizers, from seeds that are made of the project's own."""
import argparse
import hashlib
import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build" / "fuzz"
VECTORS = ROOT / "tests" / "vectors"
TARGETS = ["abcore16", "6502", "rv32im", "ember", "eclair", "abcore16-fpga"]  # as in fuzz.c
FORMATS = ["bin", "prg", "sim65", "ihex", "srec", "readmemh", "readmemb", "coe", "mif", "logisim"]
PROGRAM = ROOT / "examples" / "ssl" / "primes.ssl"
LONGEST = 20_000


def files(*patterns):
    return [path.read_bytes() for pattern in patterns for path in sorted(ROOT.glob(pattern))]


def built(*options):
    results = (subprocess.run([BUILD / "corewright", "build", "-t", target, *options, "-o", "-"],
                              capture_output=True) for target in TARGETS)
    return [result.stdout for result in results if not result.returncode]


def examples_in_docs(language):
    return [block for page in files("docs/*.md")
            for block in re.findall(rb"```%b\b.*?\n(.*?)```" % language, page, re.S)]


# Each gives its seeds, and how many choices its last byte has.
SUBJECTS = {
    "description": lambda: (files("targets/*.isa", "examples/*/*.isa", "tests/machines/**/*.isa")
                            + examples_in_docs(b"isa"), 1),
    "assembly": lambda: (files("bench/rates/*.s", "tests/vectors/ember/*/*.s")[:30]
                         + examples_in_docs(b"asm") + built(PROGRAM, "-S"), len(TARGETS)),
    "ssl": lambda: (files("tests/vectors/abcore16/ssl*/*.ssl", "examples/ssl/*.ssl")
                    + examples_in_docs(b"ssl"), len(TARGETS)),
    "ssa": lambda: (examples_in_docs(b"ssa"), len(TARGETS)),
    "object": lambda: (built(PROGRAM, "-c", "-g") + built(PROGRAM, "-g", "-f", "elf"),
                       len(TARGETS)),
    "image": lambda: ([image for name in FORMATS for image in built(PROGRAM, "-f", name)[:2]], 96),
    "javaverilog": lambda: ([re.sub(rb"\b%b\b" % path.stem.encode(), b"T", path.read_bytes())
                             for path in sorted(VECTORS.glob("javaverilog/*/*.jv"))], 1),
}


def fuzz(subject, seconds):
    """Keeps its corpus for the next run, and an input that fails beside that."""
    corpus = BUILD / "corpus" / subject
    if not corpus.exists():
        corpus.mkdir(parents=True)
        seeds, choices = SUBJECTS[subject]()
        for seed in (seed + bytes([choice]) for seed in seeds for choice in range(choices)):
            (corpus / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    result = subprocess.run(
        [BUILD / "tests" / "fuzz", corpus, f"-max_total_time={seconds}", f"-max_len={LONGEST}",
         "-timeout=60", "-rss_limit_mb=4096", f"-artifact_prefix={corpus}-"],
        env=os.environ | {"FUZZ_SUBJECT": subject}, capture_output=True, errors="replace")
    lines = result.stderr.splitlines()
    print(f"{subject}:", "\n".join(line for line in lines if not line.startswith("#"))[-4000:]
          if result.returncode else lines[-1], flush=True)
    return not result.returncode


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
