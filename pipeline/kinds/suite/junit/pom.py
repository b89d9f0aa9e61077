"""A challenge's Java libraries, and the pom.xml that names them: to Maven on the server, and on a student's laptop."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pipeline import wording
from pipeline.model.errors import BadInput

DEFAULT_VERSION = "5.9.2"
# The groups whose artifacts are released together, and have the version of JUnit's bill of materials.
_OF_JUNIT = ("org.junit", "org.junit.jupiter", "org.junit.vintage")
_COORDINATES = re.compile(r"(\w[\w.-]*):(\w[\w.-]*):(\w[\w.+-]*)", re.ASCII)
_CHANGING = re.compile(r"LATEST|RELEASE|.*SNAPSHOT|.*\+")
_POM = """\
<?xml version="1.0" encoding="UTF-8"?>
<!-- Run the visible tests with `mvn test`. Grading has the same libraries, and does not read this file. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dome</groupId>
  <artifactId>entry</artifactId>
  <version>1</version>
  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.source>${{java.specification.version}}</maven.compiler.source>
    <maven.compiler.target>${{java.specification.version}}</maven.compiler.target>
    <surefire.version>3.2.5</surefire.version>
  </properties>
  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.junit</groupId>
        <artifactId>junit-bom</artifactId>
        <version>{version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>
  <dependencies>
{dependencies}
  </dependencies>
  <build>
    <sourceDirectory>src</sourceDirectory>
    <testSourceDirectory>tests</testSourceDirectory>
    <resources>
      <resource><directory>src</directory><excludes><exclude>**/*.java</exclude></excludes></resource>
    </resources>
    <testResources>
      <testResource><directory>tests</directory><excludes><exclude>**/*.java</exclude></excludes></testResource>
    </testResources>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.3.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.10.1</version>
        <configuration><proc>none</proc></configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>${{surefire.version}}</version>
        <configuration>
          <!-- Every class is searched for tests, whatever its name. -->
          <includes><include>**/*.java</include></includes>
          <excludes><exclude>none</exclude></excludes>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
"""


@dataclass(frozen=True)
class Artifact:
    group: str
    name: str
    # It is empty where JUnit's bill of materials gives it.
    version: str = ""

    def xml(self) -> str:
        fields = {"groupId": self.group, "artifactId": self.name, "version": self.version}
        # The entry is not compiled against JUnit.
        fields["scope"] = "test" if is_of_junit(self.group) else ""
        lines = [f"      <{tag}>{value}</{tag}>" for tag, value in fields.items() if value]
        return "\n".join(["    <dependency>", *lines, "    </dependency>"])


@dataclass(frozen=True)
class Dependencies:
    junit_version: str
    artifacts: tuple[Artifact, ...]

    @property
    def names(self) -> tuple[str, ...]:
        """What the teacher has chosen, each with its version."""
        return f"JUnit {self.junit_version}", *(f"{a.name} {a.version}" for a in self.artifacts if a.version)

    def pom(self) -> str:
        return _POM.format(version=self.junit_version, dependencies="\n".join(each.xml() for each in self.artifacts))


def is_of_junit(group: str) -> bool:
    """Tells whether a group, or the name of a jar that begins with its group, is JUnit's own."""
    return f"{group}.".startswith(("org.junit.", "junit."))


def read_dependencies(coordinates: Sequence[str]) -> Dependencies:
    """Reads the setting `dependencies`, and adds JUnit. Raises BadInput if any is not one fixed version."""
    named = [_artifact(text) for text in coordinates]
    versions = sorted({each.version for each in named if each.group in _OF_JUNIT})
    if len(versions) > 1:
        raise BadInput(f"challenge.toml: dependencies has JUnit {' and '.join(versions)}. Keep one version.")
    if versions and not re.match(r"5\.(?![0-7]\.)|[6-9]\.", versions[0]):
        raise BadInput(
            f"challenge.toml: dependencies has JUnit {versions[0]}, and the oldest that works is 5.8.0. "
            'For tests of JUnit 4, name "junit:junit:4.13.2".'
        )
    artifacts = [
        Artifact("org.junit.jupiter", "junit-jupiter"),
        Artifact("org.junit.platform", "junit-platform-launcher"),
    ]
    if any(each.group == "junit" for each in named):
        artifacts.append(Artifact("org.junit.vintage", "junit-vintage-engine"))
    for each in named:
        if each.name != "junit-bom":
            is_managed = each.group in (*_OF_JUNIT, "org.junit.platform")
            artifacts.append(Artifact(each.group, each.name) if is_managed else each)
    return Dependencies(versions[0] if versions else DEFAULT_VERSION, tuple(dict.fromkeys(artifacts)))


def _artifact(text: str) -> Artifact:
    found = _COORDINATES.fullmatch(text)
    if not found or _CHANGING.fullmatch(found[3]):
        raise BadInput(
            f'challenge.toml: dependencies has "{wording.clip(text)}". Write a group, an artifact and one fixed '
            'version, as in "org.assertj:assertj-core:3.27.3".'
        )
    return Artifact(*found.groups())
