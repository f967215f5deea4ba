"""The steps that `test_pods.py` describes. With an argument, it uses the blocking API."""

import asyncio
import contextlib
import itertools
import json
import sys
from typing import Any

import deckwatch

Step = dict[str, Any]


def fields_of(done: deckwatch.ExecResult) -> Step:
    text = {"stdout": done.stdout, "stderr": done.stderr}
    return {"code": done.code, "bytes": done.stdout_bytes.hex()} | text


class Async:
    def __init__(self, kubeconfig: str, kind: str) -> None:
        self.pods = deckwatch.connect(kubeconfig).resource(kind)
        self.stack = contextlib.AsyncExitStack()

    async def exec(self, **step: Any) -> Step:
        return fields_of(await self.pods.exec(**step))

    async def begin(self, **step: Any) -> None:
        self.task = asyncio.create_task(self.pods.exec(**step))

    async def cancel(self) -> None:
        self.task.cancel()

    async def logs(self, take: int | None = None, **step: Any) -> list[str]:
        lines = []
        async for line in self.pods.logs(**step):
            lines.append(line)
            if len(lines) == take:
                break
        return lines

    async def forward(self, **step: Any) -> str:
        return await self.stack.enter_async_context(self.pods.forward(**step))

    async def close(self) -> None:
        await self.stack.aclose()


class Blocking:
    def __init__(self, kubeconfig: str, kind: str) -> None:
        self.cluster = deckwatch.blocking.connect(kubeconfig)
        self.pods = self.cluster.resource(kind)
        self.stack = contextlib.ExitStack()

    async def exec(self, **step: Any) -> Step:
        return fields_of(self.pods.exec(**step))

    async def begin(self, **step: Any) -> None:
        self.task = asyncio.create_task(asyncio.to_thread(self.pods.exec, **step))

    async def cancel(self) -> None:
        self.cluster.close()
        await self.task

    async def logs(self, take: int | None = None, **step: Any) -> list[str]:
        return list(itertools.islice(self.pods.logs(**step), take))

    async def forward(self, **step: Any) -> str:
        return self.stack.enter_context(self.pods.forward(**step))

    async def close(self) -> None:
        self.stack.close()


async def main() -> None:
    driver = None
    while line := await asyncio.to_thread(sys.stdin.buffer.readline):
        step = json.loads(line)
        if "stdin" in step:
            step["stdin"] = bytes.fromhex(step["stdin"])
        reply: Step = {"value": None}
        try:
            if (op := step.pop("op")) == "connect":
                driver = (Blocking if sys.argv[1:] else Async)(**step)
            else:
                reply["value"] = await getattr(driver, op)(**step)
        except deckwatch.Error as error:
            reply = {"error": {"kind": error.kind, "message": str(error)}}
        print(json.dumps(reply), flush=True)


asyncio.run(main())
