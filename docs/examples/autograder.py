"""A Classroom 50 autograder. It needs rjudge on PATH, and the assignment in handout/ beside this file."""
import subprocess
import sys
from pathlib import Path

assignment = Path(__file__).resolve().parent / "handout" / "assignment.toml"
# With --min-score 0, only a fault of the judge or the assignment gives a failing status, as the platform expects.
command = ["rjudge", "check", assignment, "--min-score", "0", "--save", "classroom50=result.json"]
sys.exit(subprocess.run(command).returncode)
