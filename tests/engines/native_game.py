"""The C client, in native/probe.c. It has the methods that failures.py needs."""

from harness import WordGame
from support import BUILD

ATTACHED = 1


class Native(WordGame):
    def __init__(self, folder, address, password=None, name="game"):
        super().__init__(folder / name)
        self.folder.mkdir()
        self.address = f"127.0.0.1:{address}" if type(address) is int else str(address)
        self.password, self.name = password, name
        self.fields, self.inputs = "life,health,food", "sprinting"

    def start(self):
        (self.folder / "question").unlink(missing_ok=True)
        settings = [self.address, self.password or "", self.name, self.fields, self.inputs]
        self.launch([BUILD / "tests" / "engines" / "native" / "probe", *settings])
        self.is_attached()
        return self

    def is_attached(self):
        return self.call("state") == ATTACHED

    def events(self):
        return [{**e, "id": f"{e['number']}-0"} for e in self.call("events") if e["number"]]

    def told(self, kind):
        return [event for event in self.call("events") if event["type"] == kind]
