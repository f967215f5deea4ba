"""The operator of ../test_command.py: a Secret for each labelled ConfigMap."""


async def reconcile(source, ctx):
    await ctx.get("services", "web")
    await ctx.apply({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "copy"}})
    ctx.log.info("copied")


async def operate(cluster):
    print("setting up")
    maps = cluster.watch("cm", namespace=cluster.namespace, labels="app=web")
    controller = cluster.controller(maps, name="copier")
    controller.owns(cluster.watch("v1/Secret", namespace=cluster.namespace))
    controller.needs("services", "get").needs("pods/exec", "create", namespace="default")
    controller.reconcile(reconcile)
    await cluster.run(controller, lease="copier")
