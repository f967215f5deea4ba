"""The webhooks that `test_languages.py` describes."""

import asyncio
import json
import os

import deckwatch

files = {"cert": os.environ["CERT"], "key": os.environ["KEY"]}
hooks = deckwatch.Webhooks(**files, address=os.environ["ADDRESS"])
hasty = deckwatch.Webhooks(**files, address=os.environ["HASTY"], timeout=0.2)


@hooks.mutate("/mutate", kind="widgets.example.com")
async def mutate(request):
    widget = request.object.to_dict()
    widget["spec"]["copy"] = widget["spec"]["big"]
    request.warn("copied")
    return widget


@hooks.validate("/validate", kind="widgets.example.com")
async def validate(request):
    sizes = [it["spec"]["size"] if it else 0 for it in (request.object, request.old)]
    target = [request.kind["kind"], request.resource["resource"], request.options["kind"]]
    seen = [request.operation, request.user["username"], request.dry_run, *sizes, *target]
    request.warn(json.dumps(seen))
    if request.name == "denied":
        raise deckwatch.Deny('size must be "odd"', 422)
    if request.name == "broken":
        raise RuntimeError("private-matter")


@hooks.convert("/convert", kind="widgets.example.com")
async def convert(obj, api_version):
    if obj.name == "broken":
        raise RuntimeError("cannot-convert")
    obj["spec"]["to"] = api_version
    return obj


@hasty.validate("/hang")
async def hang(request):
    await asyncio.Event().wait()


async def main():
    async with deckwatch.connect() as cluster:
        await cluster.run(hooks, hasty, signals=True)


asyncio.run(main())
