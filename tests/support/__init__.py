"""Starts the real programs in scratch folders, and talks to them."""

from .programs import BUILD, SOURCE, SURVIVALCTL, SURVIVALD, Daemon
from .programs import free_port, is_listening, on_test_disk, wait_until
from .resp import Connection, ReplyError, as_map, pack
from .testcase import TestCase

__all__ = [
    "BUILD",
    "SOURCE",
    "SURVIVALCTL",
    "SURVIVALD",
    "Connection",
    "Daemon",
    "ReplyError",
    "TestCase",
    "as_map",
    "free_port",
    "is_listening",
    "on_test_disk",
    "pack",
    "wait_until",
]
