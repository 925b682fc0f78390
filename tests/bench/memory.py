"""What a million actors take, at rest and while snapshots are written of a world that changes."""

import time

from games import released_daemon
from rig import WORKLOAD, actor_id, populate, survivald, table
from service import ACTORS, longest_stall
from support import ReplyError


def bytes_per_actor(**options):
    with survivald(WORKLOAD, **options) as (daemon, client):
        populate(client, ACTORS)
        time.sleep(2)  # until no snapshot is being written
        resting = daemon.memory_kb()
        longest_stall(client)
        sizes = [resting, daemon.memory_kb("VmHWM")]
        if not isinstance(client.pipeline([("ACTOR.ERASE", actor_id(0))])[0], ReplyError):
            sizes.append(daemon.memory_kb("VmHWM"))
        return [*(f"{kb * 1024 / ACTORS:.0f}" for kb in sizes), ""][:3]


def run():
    old = released_daemon()
    title = f"Resident bytes per actor, {ACTORS:,} on `workload.ini`"
    table(
        (title, "At rest", "At the peak", "With an erasure"),
        [("survivald", *bytes_per_actor()), ("0.1.0", *bytes_per_actor(program=old))],
    )
    print("Target: 130 at the peak.")
