using Deckwatch;

/// <summary>deckwatch with default options: whole objects in the cache, read through a typed model.</summary>
internal static class WithDeckwatch
{
    public static Cache Start()
    {
        var cluster = Cluster.Connect();
        if (!Probe.OnCluster)
        {
            return Follow(cluster.Watch<Pod>("pods"), pod => Probe.Handle(pod.Metadata.Name, pod.Status.Phase));
        }
        var indexes = new Dictionary<string, string> { ["node"] = "spec.nodeName" };
        return Follow(cluster.Watch<RunningPod>("pods", new() { Indexes = indexes }), Read);
    }

    private static Cache Follow<T>(Watch<T> pods, Action<T> read) where T : class
    {
        _ = Task.Run(async () =>
        {
            await foreach (var change in pods.Subscribe())
            {
                read(change.Object);
            }
        });
        return new(() => pods.Count, () =>
        {
            foreach (var pod in pods.List())
            {
                read(pod);
            }
        });
    }

    private static void Read(RunningPod pod)
    {
        var letters = pod.Spec.Containers.Sum(it => it.Image.Length)
            + pod.Status.Conditions.Sum(it => it.Status.Length)
            + pod.Metadata.Labels.Sum(it => it.Key.Length + it.Value.Length);
        Probe.Handle(pod.Metadata.Name, $"{letters}");
    }

    private sealed record Pod(Metadata Metadata, Status Status);

    private sealed record Metadata(string Name);

    private sealed record Status(string Phase);

    /// <summary>What the handler of <c>cluster</c> reads.</summary>
    private sealed record RunningPod(LabelledMetadata Metadata, Spec Spec, RunningStatus Status);

    private sealed record LabelledMetadata(string Name, Dictionary<string, string> Labels);

    private sealed record Spec(Container[] Containers);

    private sealed record Container(string Image);

    private sealed record RunningStatus(Condition[] Conditions);

    private sealed record Condition(string Status);
}
