"""The suites in Java that suites.py times, and their bare run: `javac`, and then JUnit's console launcher."""

import os
import shutil
import tomllib
from pathlib import Path

from pipeline.kinds.suite.junit import jars
from pipeline.kinds.suite.junit.pom import read_dependencies
from pipeline.kinds.table import KINDS
from tests.benchmarks.stage import bare
from tests.support.contests import write
from tests.support.maven import ASSERTJ, JUNIT_4, maven_environment

_CONSOLE = "org.junit.platform:junit-platform-console:1.9.2"
_SHOP = Path(__file__).parents[1] / "kinds/suite/junit/shop"
_CLASSES, _TESTS_IN_A_CLASS = 40, 25


def junit_folders(scratch):
    os.environ.update(maven_environment(scratch / "home"))
    shop = shutil.copytree(_SHOP, scratch / "shop")
    write(shop, {"challenge.toml": _settings(ASSERTJ, JUNIT_4), "PUBLIC/README.md": "# Shop\n"})
    large = {"challenge.toml": _settings(ASSERTJ), "PUBLIC/README.md": "# Large\n"}
    for number in range(_CLASSES):
        name, side = f"Part{number}", "PRIVATE" if number % 2 else "PUBLIC"
        tests = (
            f"@Test void of{n}() {{ assertThat({name}.twice({n})).isEqualTo({2 * n}); }}"
            for n in range(_TESTS_IN_A_CLASS)
        )
        large[f"PUBLIC/src/{name}.java"] = f"class {name} {{}}\n"
        large[f"PRIVATE/src/{name}.java"] = f"class {name} {{ static int twice(int n) {{ return 2 * n; }} }}\n"
        large[f"{side}/tests/{name}Test.java"] = "\n".join(
            [
                "import static org.assertj.core.api.Assertions.assertThat;",
                "import org.junit.jupiter.api.Test;",
                f"class {name}Test {{",
                *tests,
                "}",
            ]
        )
    return {
        "junit-scaffold": KINDS["suite"].variants["junit"],
        "junit-4-and-5": shop,
        "junit-1000-tests": write(scratch / "large", large),
    }


def bare_junit(challenge):
    """Returns a function that runs all the tests in a copy of this challenge's sources and tests."""
    named = tomllib.loads((challenge / "challenge.toml").read_text()).get("dependencies", [])
    # The server does not get our environment, so it must find its own jars fetched.
    jars.folder(read_dependencies(named))
    fetched = jars.folder(read_dependencies([*named, _CONSOLE]))
    class_path = f"{fetched}/junit/*:{fetched}/libraries/*:classes:tests"

    def run(folder):
        bare(folder, "javac", "-cp", class_path, "-d", "classes", *folder.rglob("*.java"))
        launcher = "org.junit.platform.console.ConsoleLauncher"
        bare(folder, "java", "-cp", class_path, launcher, "--scan-classpath", "classes", "--fail-if-no-tests")

    return run


def _settings(*dependencies):
    return f'kind = "suite"\nframework = "junit"\ndependencies = {list(dependencies)}\n'
