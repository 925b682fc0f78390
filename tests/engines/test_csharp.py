"""The C# package, on Mono and on .NET."""

import functools
import json
import re
import tempfile
import unittest
from pathlib import Path

from csharp import PACKAGE, CSharp, Dotnet, Mono
from failures import Failures, GameTest
from harness import CLIENTS
from support.programs import SOURCE

FOLDERS = tempfile.TemporaryDirectory(prefix="survival")


def tearDownModule():
    FOLDERS.cleanup()


@functools.cache
def built(kind):
    return kind().build(Path(tempfile.mkdtemp(dir=FOLDERS.name)))


class Package(Failures):
    def setUp(self):
        super().setUp()
        self.runtime = built(self.kind)

    def make_game(self, port, password):
        return CSharp(self.runtime, self.folder, port, password)

    def test_rules_in_this_process(self):
        source = (Path(__file__).parent / "csharp_probe" / "Checks.cs").read_text()
        names = re.findall(r"public static void (\w+)", source)
        self.assertTrue(names)
        for name in names:
            self.assertEqual(self.runtime.run("Checks", name), "")

    def test_a_steady_frame_makes_no_garbage(self):
        for address in [], [self.start().socket]:
            report = self.runtime.run("Crowd", "CountGarbage", *address)
            garbage, control, *raised = map(int, report.split())
            self.assertEqual(garbage, 0)
            self.assertGreater(control, 0)
            self.assertGreaterEqual(min(raised), 300)

    def test_a_missing_password_is_named(self):
        self.play(password="secret", players=())
        self.game.crash()
        self.game.use_password(None)
        self.game.start()
        self.await_value(lambda: self.game.call("problem"), "Password")

    def test_the_example_in_the_manual(self):
        manual = (SOURCE / "docs" / "csharp.md").read_text()
        output = re.search("```text\n(.*?)```", manual, re.S)[1]
        for address in [], [self.start("[life]\ndowned_time = 0").socket]:
            self.assertEqual(self.runtime.run("Game", "Main", *address), output)

    def test_the_sample(self):
        lines = self.runtime.run("Checks", "PlaySample").splitlines()
        self.assertEqual(lines, ["ann is cold", "ann is no longer cold"])


class OnMono(Package, GameTest):
    kind = Mono


class OnDotnet(Package, GameTest):
    kind = Dotnet


class Layout(unittest.TestCase):
    def test_the_enums_are_the_headers(self):
        header = (CLIENTS / "native" / "survival_client.h").read_text()
        native = [
            re.findall(r"^ +(survival\w+),", body.replace("_", "").lower(), re.M)
            for body in re.findall(r"typedef enum \w+ \{(.*?)\}", header, re.S)
        ]
        managed = [
            re.findall(r"^ +(\w+),$", body.lower(), re.M)
            for body in (PACKAGE / "Runtime" / "Enums.cs").read_text().split("public enum")[1:]
        ]
        self.assertEqual(list(map(len, managed)), list(map(len, native)))
        for ours, theirs in zip(sum(managed, []), sum(native, [])):
            self.assertTrue(theirs.endswith(ours), f"{ours} is not {theirs}")

    def test_the_manifests(self):
        manifest = json.loads((PACKAGE / "package.json").read_text())
        version = re.search(r"\bversion: '(.*?)'", (SOURCE / "meson.build").read_text())[1]
        self.assertEqual(manifest["version"], version)
        self.assertTrue((PACKAGE / manifest["samples"][0]["path"]).is_dir())
        assembly = json.loads((PACKAGE / "Runtime" / "Survivald.asmdef").read_text())
        self.assertTrue(assembly["allowUnsafeCode"])

    def test_each_asset_has_a_guid_of_its_own(self):
        # Unity ignores a file with no .meta in a package that it cannot write to.
        paths = {path for path in PACKAGE.rglob("*") if "Samples~" not in path.parts}
        metas = {path for path in paths if path.suffix == ".meta"}
        self.assertEqual({meta.with_suffix("") for meta in metas}, paths - metas)
        guids = {re.search("^guid: ([0-9a-f]{32})$", meta.read_text(), re.M)[1] for meta in metas}
        self.assertEqual(len(guids), len(metas))
