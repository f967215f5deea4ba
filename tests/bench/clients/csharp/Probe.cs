using System.Text.Json;

/// <summary>What a client holds. <c>ReadAll</c> lists it, and handles each pod.</summary>
internal sealed record Cache(Func<int> Count, Action ReadAll);

/// <summary>The client's side of the line protocol, and the handler that both C# clients share.</summary>
internal static class Probe
{
    public static readonly bool OnCluster = Environment.GetEnvironmentVariable("BENCH_SCENARIO") == "cluster";

    private static readonly Lock Counting = new();
    private static readonly uint[] CrcTable = [.. Enumerable.Range(0, 256).Select(it =>
        Enumerable.Range(0, 8).Aggregate((uint)it, (crc, _) => (crc >> 1) ^ ((crc & 1) * 0xEDB88320)))];

    private static int burst = int.Parse(Environment.GetEnvironmentVariable("BENCH_BURST")!);
    private static int calls;
    private static long checksum;
    // When each pod was last handled, if the driver asks.
    private static Dictionary<string, long>? times;

    public static void Handle(string name, string seen)
    {
        var crc = uint.MaxValue;
        foreach (var letter in $"{name} {seen}")
        {
            crc = CrcTable[(byte)(crc ^ letter)] ^ (crc >> 8);
        }
        lock (Counting)
        {
            times?[name] = (DateTime.UtcNow - DateTime.UnixEpoch).Ticks * TimeSpan.NanosecondsPerTick;
            checksum += ~crc;
            if (++calls == burst)
            {
                Console.WriteLine("done");
            }
        }
    }

    private static void Main(string[] arguments)
    {
        Console.WriteLine($"ready \".NET {Environment.Version}\"");
        List<Cache> caches = [];
        while (Console.ReadLine() is { } line)
        {
            switch (line.Split(' '))
            {
                case ["start"]:
                    caches.Add(arguments is ["by-hand"] ? ByHand.Start() : WithDeckwatch.Start());
                    break;
                case ["expect", var count, .. var timed]:
                    burst = int.Parse(count);
                    times = timed is [] ? null : [];
                    Console.WriteLine("expecting");
                    break;
                case ["list", var count]:
                    for (var left = int.Parse(count); left > 0; left--)
                    {
                        caches[^1].ReadAll();
                    }
                    break;
                default:
                    Report(caches[^1].Count());
                    break;
            }
        }
    }

    private static void Report(int cached)
    {
        // What is garbage by now must not pass for room that the next cache did not need.
        GC.Collect(GC.MaxGeneration, GCCollectionMode.Aggressive, blocking: true, compacting: true);
        Console.WriteLine($"report {JsonSerializer.Serialize(new { calls, checksum, cached, times })}");
        (calls, checksum) = (0, 0);
    }
}
