"""The projects for Maven and Gradle. They use Debian's plugins and JUnit, so that nothing is downloaded."""

from .framework import Change, Framework, harmless

JUNIT = "/usr/share/java/junit4.jar"
REPOSITORY = "/usr/share/maven-repo"


def test_class(name: str, body: str, module: str = "") -> dict[str, str]:
    head = "package shop;\nimport java.io.*;\nimport org.junit.*;\n"
    return {f"{module}src/test/java/shop/{name}.java": f"{head}public class {name} {{\n{body}\n}}\n"}


SOURCES = test_class("ATest", """\
@Test public void counts() throws IOException {
    try (Writer runs = new FileWriter(System.getenv("STATE") + "/runs", true)) { runs.write("run\\n"); }
}""") | test_class("NetTest", """\
@Test public void flakes() throws IOException {
    boolean unlucky = new File(System.getenv("STATE"), "unlucky").delete();
    if (unlucky || new File("broken").exists() || System.getProperty("backend", "").equals("postgres"))
        throw new IOException("no answer");
}
@Test public void later() {}""") | test_class("ZTest", "@Test public void last() {}")
FAILING = "@Test public void adds() { Assert.assertEquals(1, 2); }"
FAILS = test_class("TotalTest", FAILING)
CHANGES = [
    Change("another test fails", FAILS),
    Change("a file does not load", test_class("TotalTest", "gone")),
    Change("the process dies", test_class("ZzTest", "@Test public void dies() { Runtime.getRuntime().halt(1); }")),
    Change("a hook fails", edit=("src/test/java/shop/NetTest.java", "@Test public void later",
                                 "@AfterClass public static void close() { throw new Error(); }\n"
                                 "@Test public void later")),
    Change("an option breaks the flake", flags="-Dbackend=postgres"),
    Change("a new test pollutes the flake",
           test_class("BTest", '@Test public void fills() { System.setProperty("backend", "postgres"); }')),
]

POM = """\
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
  <properties>
    <maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target>
    <surefire.runOrder>alphabetical</surefire.runOrder><!-- properties -->
  </properties>
  <dependencies>
    <dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency>
  </dependencies>
  <build><plugins><!-- plugins --></plugins></build>
</project>
"""
MODULES = """\
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>shop</groupId><artifactId>all</artifactId><version>1</version><packaging>pom</packaging>
  <modules><module>pom.xml</module><module>depot</module></modules>
</project>
"""
DEPOT = {"all.xml": MODULES, "depot/pom.xml": POM.replace("<artifactId>shop", "<artifactId>depot")}


def failing_plugin(phase: str) -> tuple[str, str, str]:
    """Stands for a check of coverage or style: a goal that fails, here for want of a parameter."""
    return ("pom.xml", "<!-- plugins -->", "<plugin><artifactId>maven-resources-plugin</artifactId><executions>"
            f"<execution><phase>{phase}</phase><goals><goal>copy-resources</goal></goals></execution>"
            "</executions></plugin>")


MAVEN = Framework(
    "maven", f"test -d {REPOSITORY}/org/apache/maven/surefire; test -e {JUNIT}; mvn --batch-mode --version",
    SOURCES | {"pom.xml": POM}, "mvn --batch-mode test",
    [
        *CHANGES,
        Change("a later step of the build fails", edit=failing_plugin("test")),
        Change("a later phase of the build fails", edit=failing_plugin("prepare-package"),
               command="mvn --batch-mode prepare-package"),
        harmless(Change("a later phase, and nothing else", command="mvn --batch-mode prepare-package"), one_run=False),
        Change("a later module fails", DEPOT | test_class("DepotTest", FAILING, "depot/"), flags="-f all.xml"),
        harmless(Change("a later module passes", DEPOT | test_class("DepotTest", "@Test public void a() {}", "depot/"),
                        flags="-f all.xml"), one_run=False),
        Change("a flag stops the run before a failure", FAILS, flags="-Dsurefire.skipAfterFailureCount=1"),
        Change("a setting stops the run before a failure", FAILS, (
            "pom.xml", "<!-- properties -->", "<surefire.skipAfterFailureCount>1</surefire.skipAfterFailureCount>")),
        harmless(Change("the run stops early, and nothing else", flags="-Dsurefire.skipAfterFailureCount=1"),
                 one_run=False),
        harmless(Change("the framework retries the flake", flags="-Dsurefire.rerunFailingTestsCount=1")),
        harmless(Change("one file is run on purpose", flags="-Dtest=NetTest")),
    ],
    # Some links in Debian's repository lead nowhere.
    prepare=f'cp -RL {REPOSITORY} "$STATE/repository" || true; mkdir .mvn\n'
            'printf "%s\\n" --offline "-Dmaven.repo.local=$STATE/repository" >.mvn/maven.config',
    environment=lambda scratch: {"MAVEN_OPTS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"},
)

BUILD = "build.gradle"
GRADLE_DEPOT = {"settings.gradle": "include 'depot'\n", BUILD: "project(':depot').test.mustRunAfter test\n"}
GRADLE = Framework(
    "gradle", f"test -e {JUNIT}; gradle --version | grep -E '^Gradle ([7-9]|[1-9][0-9])\\.'",
    SOURCES | {
        "settings.gradle": "rootProject.name = 'shop'\n",
        BUILD: f"""\
allprojects {{
    apply plugin: 'java'
    dependencies {{ testImplementation files('{JUNIT}', '/usr/share/java/hamcrest.jar') }}
    test {{ systemProperty 'backend', System.getProperty('backend', '') }}
}}
""",
    },
    "gradle --offline cleanTest test",
    [
        *CHANGES,
        Change("a later step of the build fails", {BUILD: "test.doLast { throw new GradleException('too slow') }\n"}),
        Change("a later phase of the build fails", {
            BUILD: "tasks.register('floor') { dependsOn test; doLast { throw new GradleException('too low') } }\n"},
            flags="floor"),
        harmless(Change("a later phase, and nothing else", flags="check")),
        Change("a finalizer fails", {
            BUILD: "test.finalizedBy tasks.register('floor') { doLast { throw new GradleException('too low') } }\n"}),
        Change("a later module fails", GRADLE_DEPOT | test_class("DepotTest", FAILING, "depot/")),
        # The change adds a test, and only a run of the suite puts that before the flake.
        harmless(Change("a later module passes", GRADLE_DEPOT | test_class("DepotTest", "@Test public void a() {}",
                                                                           "depot/"), flags="--continue"),
                 one_run=False),
        Change("a flag stops the run before a failure", FAILS, flags="--fail-fast"),
        Change("a setting stops the run before a failure", FAILS | {BUILD: "test.failFast = true\n"}),
        harmless(Change("the run stops early, and nothing else", flags="--fail-fast"), one_run=False),
        harmless(Change("one file is run on purpose", flags="--tests NetTest")),
    ],
    finish="gradle --stop", environment=lambda scratch: {"GRADLE_USER_HOME": scratch + "/gradle"},
)

FRAMEWORKS = [MAVEN, GRADLE]
