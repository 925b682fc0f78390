"""Builds the C# package and its probe for a runtime, and runs them."""

import json
import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from harness import CLIENTS, HERE, PATIENCE, WordGame, program
from support.programs import BUILD, SOURCE

PACKAGE = CLIENTS / "csharp"
NATIVE = BUILD / "src" / "clients" / "native"
# C# 7.0 is the newest that Mono's compiler knows whole.
STRICT = ["-nologo", "-langversion:7", "-optimize+", "-warnaserror+"]


class Runtime:
    """A subclass gives `compiler` and `host`, the starts of two commands."""

    def build(self, folder):
        manual = (SOURCE / "docs" / "csharp.md").read_text()
        examples = []
        for number, text in enumerate(re.findall("```csharp\n(.*?)```", manual, re.S)):
            examples.append(folder / f"Example{number}.cs")
            examples[-1].write_text(text)
        library, self.probe = folder / "Survivald.dll", folder / "Probe.exe"
        sources = sorted(PACKAGE.glob("Runtime/*.cs"))
        self.compile(library, "-target:library", "-unsafe", f"-doc:{folder}/doc.xml", *sources)
        sources = [*HERE.glob("csharp_probe/*.cs"), PACKAGE / "Samples~/Campfire/Campfire.cs"]
        self.compile(self.probe, f"-r:{library}", "-main:Probe", *sources, *examples)
        return self

    def compile(self, output, *arguments):
        self.check([*self.compiler, *STRICT, f"-out:{output}", *arguments])

    @staticmethod
    def environment():
        paths = filter(None, [str(NATIVE), os.environ.get("LD_LIBRARY_PATH")])
        return {
            "LD_LIBRARY_PATH": os.pathsep.join(paths),
            "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
            "DOTNET_EnableDiagnostics": "0",
            "LC_ALL": "C.UTF-8",
        }

    def check(self, command):
        environment = {**os.environ, **self.environment()}
        done = subprocess.run(
            command, env=environment, capture_output=True, text=True, timeout=2 * PATIENCE
        )
        if done.returncode != 0:
            raise ChildProcessError(f"exit status {done.returncode}\n{done.stdout}{done.stderr}")
        return done.stdout

    def run(self, *words):
        return self.check([*self.host, self.probe, *map(str, words)])


class Mono(Runtime):
    def __init__(self):
        self.compiler, self.host = [program("mcs"), "-warn:4"], [program("mono")]


class Dotnet(Runtime):
    """The SDK's compiler is called directly, so that nothing is restored from NuGet."""

    def __init__(self):
        root = self.find_sdk()
        newest = {
            pattern: max(root.glob(pattern), key=lambda path: int(re.match(r"\d+", path.name)[0]))
            for pattern in ("sdk/[0-9]*", "packs/Microsoft.NETCore.App.Ref/*")
        }
        sdk, pack = newest.values()
        references = [f"-r:{path}" for path in pack.glob("ref/*/*.dll")]
        self.host, self.version = [root / "dotnet"], pack.name
        self.compiler = [*self.host, sdk / "Roslyn/bincore/csc.dll", "-warn:9999", *references]

    @staticmethod
    def find_sdk():
        roots = [HERE / ".cache" / "dotnet" / "lib" / "dotnet"]
        if installed := shutil.which("dotnet"):
            roots.append(Path(installed).resolve().parent)
        for root in roots:
            if any(root.glob("packs/Microsoft.NETCore.App.Ref/*")):
                return root
        # Debian has no .NET, so this is a skip even where engines are required.
        raise unittest.SkipTest("needs the .NET SDK, which ./dev setup installs with micromamba")

    def build(self, folder):
        framework = {"name": "Microsoft.NETCore.App", "version": self.version}
        settings = {"runtimeOptions": {"framework": framework}}
        (folder / "Probe.runtimeconfig.json").write_text(json.dumps(settings))
        return super().build(folder)


class CSharp(WordGame):
    """It has the methods that failures.py needs."""

    def __init__(self, runtime, folder, port, password=None):
        super().__init__(folder / "game")
        self.folder.mkdir()
        self.runtime, self.port, self.password = runtime, port, password

    def start(self):
        words = ["play", f"127.0.0.1:{self.port}", self.password or ""]
        self.launch([*self.runtime.host, self.runtime.probe, *words], **self.runtime.environment())
        self.is_attached()
        return self

    def is_attached(self):
        return self.call("is_attached")

    def events(self):
        return self.call("events")
