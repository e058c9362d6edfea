"""`cluster` serves a Dask scheduler and two workers until its input ends; anything else is given to markone.

Either way the process ends at once, before the call is made, if it would bind or reach anything but 127.0.0.1.
"""

import asyncio
import os
import sys
from pathlib import Path

HOST = "127.0.0.1"


def keep_to_loopback(event, arguments):
    if event in ("socket.bind", "socket.connect", "socket.sendto") and arguments[1][0] != HOST:
        print(f"{event} of {arguments[1]} is not on loopback", file=sys.stderr, flush=True)
        os._exit(70)


async def serve():
    from distributed import Scheduler, Worker

    # Dask keeps a health page even with no dashboard, and would bind it to every interface.
    place = {"host": HOST, "port": 0, "dashboard": False, "dashboard_address": f"{HOST}:0"}
    async with (
        Scheduler(**place) as scheduler,
        Worker(scheduler.address, nthreads=1, local_directory="one", **place) as one,
        Worker(scheduler.address, nthreads=1, local_directory="two", **place) as two,
    ):
        print(scheduler.address, flush=True)
        await asyncio.to_thread(sys.stdin.read)
        print(one.state.executed_count, two.state.executed_count, flush=True)


if __name__ == "__main__":
    sys.addaudithook(keep_to_loopback)
    if sys.argv[1] == "cluster":
        os.environ |= {"DASK_TEMPORARY_DIRECTORY": str(Path.cwd()), "DASK_LOGGING__DISTRIBUTED": "error"}
        asyncio.run(serve())
    else:
        from markone.cli.main import main
        from markone.lab.studies import jobs

        jobs.CONNECT_SECONDS = float(os.environ.get("CONNECT_SECONDS", 60))
        main()
