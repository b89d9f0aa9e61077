"""Has Maven take its jars from Debian's packages where those are installed, as it would from a user's mirror."""

import os
from pathlib import Path

from pipeline.kinds.suite.junit.pom import DEFAULT_VERSION
from tests.support.contests import write

REPOSITORY = Path("/usr/share/maven-repo")
# The versions are those of Debian 12. .ci/run names the packages.
ASSERTJ, JUNIT_4 = "org.assertj:assertj-core:3.14.0", "junit:junit:4.13.2"
_NEEDED = [
    f"org/junit/junit-bom/{DEFAULT_VERSION}",
    "org/assertj/assertj-core/3.14.0",
    "junit/junit/4.13.2",
    "org/apache/maven/plugins/maven-dependency-plugin/3.5.0",
    "org/apache/maven/plugins/maven-compiler-plugin/3.10.1",
    "org/apache/maven/plugins/maven-resources-plugin/3.3.0",
    "org/apache/maven/plugins/maven-surefire-plugin/2.22.3",
]
_MIRROR = f"<mirror><id>debian</id><mirrorOf>*</mirrorOf><url>{REPOSITORY.as_uri()}</url></mirror>"


def has_debian_jars():
    return all((REPOSITORY / path).exists() for path in _NEEDED)


def maven_environment(home):
    """Returns the variables to set. Without Debian's packages there are none, and Maven fetches as it usually does."""
    if not has_debian_jars():
        return {}
    write(home, {".m2/settings.xml": f"<settings><mirrors>{_MIRROR}</mirrors></settings>"})
    options = f"-Duser.home={home} -XX:TieredStopAtLevel=1"
    return {"MAVEN_OPTS": f"{os.environ.get('MAVEN_OPTS', '')} {options}"}
