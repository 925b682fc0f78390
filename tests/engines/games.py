"""The two real games. Both have the methods that failures.py needs."""

import json
import shutil
from pathlib import Path

from harness import CLIENTS, HERE, PATIENCE, Game, eventually, is_isolated, program, require
from support.programs import free_port

ARMOUR = Path("/usr/share/games/minetest/mods/3d_armor/3d_armor")
OFFLINE = {
    "server_announce": "false",
    "serverlist_url": "",
    "contentdb_url": "",
    "update_information_url": "",
    "enable_ipv6": "false",
}


def write_conf(path, settings):
    lines = [f"{name} = {value}\n" for name, value in settings.items() if value is not None]
    path.write_text("".join(lines))
    return path


class Luanti(Game):
    """Minetest Game with 3d_armor, in a world with no ground unless `settings` say otherwise."""

    def __init__(self, folder, crowd, address, password=None, settings=None, clients=CLIENTS):
        super().__init__(folder / "world")
        require(is_isolated(), "a network namespace")
        require(any(Path("/usr/lib").glob("*/lua/5.1/socket/core.so")), "lua-socket")
        require(ARMOUR.exists(), "minetest-mod-3d-armor")
        self.crowd, self.bots, self.port = crowd, {}, free_port()
        self.wrapper = []
        shutil.copytree(ARMOUR, self.folder / "worldmods" / "3d_armor")
        shutil.copytree(clients / "luanti", self.folder / "worldmods" / "survivald")
        shutil.copytree(HERE / "luanti_probe", self.folder / "worldmods" / "luanti_probe")
        write_conf(self.folder / "world.mt", {"gameid": "minetest", "backend": "sqlite3"})
        self.settings = {
            **OFFLINE,
            "secure.trusted_mods": "survivald,luanti_probe",
            "secure.survivald_address": f"127.0.0.1:{address}" if type(address) is int else address,
            "survivald.shutdown_wait": 30,
            "bind_address": "127.0.0.1",
            "name": "admin",
            "mg_name": "singlenode",
            "fixed_map_seed": 7,
            "static_spawnpoint": "0,0,0",
            "time_speed": 0,
            "world_start_time": 12000,
            "max_users": 200,
            "dedicated_server_step": 0.02,
            "sqlite_synchronous": 0,
            **(settings or {}),
        }
        self.use_password(password)

    def use_password(self, password):
        if password:
            # As Notepad saves it.
            (self.folder / "password").write_bytes(f"\ufeff{password}\r\n".encode())
            self.settings["secure.survivald_password_file"] = self.folder / "password"

    def launch_server(self):
        ports = {"port": self.port, "prometheus_listener_address": f"127.0.0.1:{free_port()}"}
        conf = write_conf(self.folder / "server.conf", self.settings | ports)
        is_renamed = Path("/usr/libexec/luanti").exists()
        server = program("luantiserver" if is_renamed else "minetestserver")
        options = ["--config", conf, "--world", self.folder, "--logfile", ""]
        self.launch([*self.wrapper, server, *options])

    def add_mod(self, name, source):
        (self.folder / "worldmods" / name).mkdir()
        (self.folder / "worldmods" / name / "mod.conf").write_text(f"name = {name}\n")
        (self.folder / "worldmods" / name / "init.lua").write_text(source)

    def start(self):
        self.port = free_port()  # so that the last run's bots reach nobody
        self.launch_server()
        self.ask("")
        return self

    def shut_down(self):
        self.process.terminate()
        return self.process.wait(PATIENCE)

    def is_attached(self):
        return self.ask("return survivald.is_connected()")

    def join(self, name):
        self.ask(f"minetest.remove_player_auth('{name}')")
        self.bots[name] = self.crowd.add(name, self.port)
        eventually(lambda: self.is_online(name))
        return self.bots[name]

    def is_online(self, name):
        return self.ask(f"return player('{name}') ~= nil")

    def leave(self, name):
        self.bots.pop(name).leave()
        eventually(lambda: not self.is_online(name))

    def sprint(self, name):
        self.bots[name].hold(0x21)

    def move(self, name, x, y, z):
        self.bots[name].position = (x, y, z)
        self.ask(f"player('{name}'):set_pos(vector.new({x}, {y}, {z}))")

    def place(self, x, y, z, node):
        eventually(lambda: self.ask(f"return place(vector.new({x}, {y}, {z}), '{node}')"))

    def value(self, name, field):
        return self.ask(f"return (survivald.get('{name}') or {{}}).{field}")

    def hit(self, name):
        self.ask(f"player('{name}'):set_hp(player('{name}'):get_hp() - 1, {{type = 'fall'}})")

    def hit_each_frame(self, name, count):
        self.ask(
            f"""hits_left = {count}
            function each_step()
                if hits_left > 0 then
                    hits_left = hits_left - 1
                    player('{name}'):set_hp(player('{name}'):get_hp() - 1, {{type = 'fall'}})
                end
            end"""
        )

    def hits_left(self):
        return self.ask("return hits_left")

    def change_often(self, words, count):
        return self.ask(
            f"""local accepted = 0
            for _ = 1, {count} do
                accepted = accepted + (survivald.change({{{json.dumps(words)[1:-1]}}}) and 1 or 0)
            end
            return accepted"""
        )

    def events(self):
        return self.ask("return events") or []


class Godot(Game):
    def __init__(self, folder, port, password=None, clients=CLIENTS):
        super().__init__(folder / "project")
        self.port, self.password = port, password
        shutil.copytree(HERE / "godot_probe", self.folder)
        shutil.copy(clients / "godot" / "survival_client.gd", self.folder)
        (self.folder / "project.godot").write_text("config_version=4\n")

    def use_password(self, password):
        self.password = password

    def launch_script(self, script):
        (self.folder / "daemon.json").write_text(json.dumps([self.port, self.password or ""]))
        command = [program("godot3-server"), "--path", self.folder, "-s", script]
        self.launch(command, XDG_DATA_HOME=str(self.folder / "data"))

    def start(self):
        self.launch_script("probe.gd")
        self.is_attached()
        return self

    def call(self, *question):
        return self.ask(json.dumps(question, ensure_ascii=False))

    def shut_down(self):
        self.tell('["quit", 0]')
        return self.process.wait(PATIENCE)

    def is_attached(self):
        return self.call("is_attached")

    def join(self, name):
        self.call("spawn", name)

    def leave(self, name):
        self.call("end_play", name)

    def sprint(self, name):
        self.call("set_input", name, "sprinting", 1)

    def value(self, name, field):
        return self.call("get_value", name, field)

    def hit(self, name):
        self.call("act", name, "damage", [5], "fall")

    def hit_each_frame(self, name, count):
        self.call("hit_each_frame", name, count)

    def hits_left(self):
        return self.call("get_hits_left")

    def change_often(self, words, count):
        return self.call("change_often", words, count)

    def signals(self, *names):
        return [signal for signal in self.call("get_signals") if signal[0] in names]

    def events(self):
        return [event for _, event in self.signals("event_received")]
