/// <summary>The client's side of the line protocol, and the handler that both C# clients share.</summary>
internal static class Probe
{
    private static readonly int Burst = int.Parse(Environment.GetEnvironmentVariable("BENCH_BURST")!);
    private static readonly uint[] CrcTable = [.. Enumerable.Range(0, 256).Select(it =>
        Enumerable.Range(0, 8).Aggregate((uint)it, (crc, _) => (crc >> 1) ^ ((crc & 1) * 0xEDB88320)))];

    private static int calls;
    private static long checksum;

    public static void Handle(string name, string phase)
    {
        var crc = uint.MaxValue;
        foreach (var letter in $"{name} {phase}")
        {
            crc = CrcTable[(byte)(crc ^ letter)] ^ (crc >> 8);
        }
        checksum += ~crc;
        if (++calls == Burst)
        {
            Console.WriteLine("done");
        }
    }

    private static void Main(string[] arguments)
    {
        Console.WriteLine($"ready \".NET {Environment.Version}\"");
        List<Func<int>> counters = [];
        while (Console.ReadLine() is { } line)
        {
            if (line == "start")
            {
                counters.Add(arguments is ["by-hand"] ? ByHand.Start() : WithDeckwatch.Start());
                continue;
            }
            var cached = counters[^1]();
            // What is garbage by now must not pass for room that the next cache did not need.
            GC.Collect(GC.MaxGeneration, GCCollectionMode.Aggressive, blocking: true, compacting: true);
            Console.WriteLine($$"""report {"calls": {{calls}}, "checksum": {{checksum}}, "cached": {{cached}}, "stall": null}""");
            (calls, checksum) = (0, 0);
        }
    }
}
