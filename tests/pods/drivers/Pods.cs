// The steps that `test_pods.py` describes.

using System.Text.Json;
using System.Text.Json.Nodes;
using Deckwatch;

Resource<KubeObject> pods = null!;
CancellationTokenSource background = null!;
Forward forward = null!;

using var input = new StreamReader(Console.OpenStandardInput());
while (input.ReadLine() is { } line)
{
    object reply;
    try
    {
        reply = new { value = await Answer(JsonNode.Parse(line)!) };
    }
    catch (DeckwatchException error)
    {
        var kind = JsonNamingPolicy.SnakeCaseLower.ConvertName(error.Kind.ToString());
        reply = new { error = new { kind, message = error.Message } };
    }
    Console.WriteLine(JsonSerializer.Serialize(reply));
}

async Task<object?> Answer(JsonNode step)
{
    var name = (string?)step["name"] ?? "";
    var command = step["command"].Deserialize<string[]>() ?? [];
    var container = (string?)step["container"];
    switch ((string?)step["op"])
    {
        case "connect":
            pods = Cluster.Connect(new() { Kubeconfig = (string?)step["kubeconfig"] }).Resource((string)step["kind"]!);
            break;
        case "exec":
            var stdin = (string?)step["stdin"] is { } hex ? Convert.FromHexString(hex) : null;
            var done = await pods.ExecAsync(name, command, new() { Container = container, OutputBytes = (long?)step["output_bytes"] }, stdin);
            return new { code = done.Code, stdout = done.Stdout, stderr = done.Stderr, bytes = Convert.ToHexStringLower(done.StdoutBytes.Span) };
        case "begin":
            background = new();
            _ = pods.ExecAsync(name, command, cancellationToken: background.Token);
            break;
        case "cancel":
            background.Cancel();
            break;
        case "logs":
            var lines = pods.LogsAsync(name, new() { Container = container, Follow = (bool?)step["follow"] });
            return await lines.Take((int?)step["take"] ?? int.MaxValue).ToListAsync();
        case "forward":
            forward = await pods.ForwardAsync(name, (int)step["port"]!);
            return forward.Address;
        default:
            forward.Dispose();
            break;
    }
    return null;
}
