"""A small corpus, for the tests of sweeps."""

import shutil

from harness import BUG, VICTIMS, Test


def clean_module(number):
    return f'source_filename = "{number}.c"\ndefine i32 @f() {{\n  ret i32 {number}\n}}\n'


def groups(report):
    return {(group["id"], group["count"], group["modules"],
             group["example"]["job"]["request"]["module"]["name"]) for group in report["groups"]}


def outcomes(report):
    return [(result["path"], result["verdict"].removeprefix("VERDICT_"))
            for result in report["results"]]


class SweepTest(Test):
    def setUp(self):
        super().setUp()
        (self.folder / "corpus/deep").mkdir(parents=True)

    def fill(self):
        """Two modules with one bug, and four clean ones."""
        shutil.copy(BUG, self.folder / "corpus/bug.ll")
        self.write("corpus/deep/same-bug.ll",
                   BUG.read_text().replace("count_quiet", "other") + "; padding\n" * 9)
        shutil.copy(VICTIMS, self.folder / "corpus/victims.ll")
        for number in range(3):
            self.write(f"corpus/clean-{number}.ll", clean_module(number))

    def age(self):
        """Makes what is stored a year old."""
        year = 365 * 86400 * 10**6
        self.sql(f"UPDATE jobs SET finished_at = finished_at - {year}")
        self.sql(f"UPDATE files SET created_at = created_at - {year}")

    def passblame(self, *words, **options):
        return super().passblame(*words, **{"cwd": self.folder, **options})

    def sweep(self, *words, **options):
        report = self.json("sweep", *words, **options)
        totals = report["totals"]
        for verdict in ("clean", "finding", "invalid_input", "inconclusive", "usage_error",
                        "skipped"):
            self.assertEqual(totals[verdict], sum(result["verdict"] == f"VERDICT_{verdict.upper()}"
                                                  for result in report["results"]))
        self.assertEqual(totals["entries"], len(report["results"]))
        return report
