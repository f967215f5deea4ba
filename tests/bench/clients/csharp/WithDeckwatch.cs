using Deckwatch;

/// <summary>deckwatch with default options: whole objects in the cache, read through a typed model.</summary>
internal static class WithDeckwatch
{
    public static Func<int> Start()
    {
        var pods = Cluster.Connect().Watch<Pod>("pods");
        _ = Task.Run(async () =>
        {
            await foreach (var change in pods.Subscribe())
            {
                Probe.Handle(change.Object.Metadata.Name, change.Object.Status.Phase);
            }
        });
        return () => pods.Count;
    }

    private sealed record Pod(Metadata Metadata, Status Status);

    private sealed record Metadata(string Name);

    private sealed record Status(string Phase);
}
