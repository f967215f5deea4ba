using System.Net.Http.Json;
using System.Text.Json;

/// <summary>A paged list and a watch into a dictionary of whole objects, on HttpClient and System.Text.Json.</summary>
internal sealed class ByHand
{
    private readonly Dictionary<string, JsonElement> cache = [];

    public static Func<int> Start()
    {
        var config = JsonElement.Parse(File.ReadAllText(Environment.GetEnvironmentVariable("KUBECONFIG")!));
        var server = config.GetProperty("clusters")[0].GetProperty("cluster").GetProperty("server");
        var client = new ByHand();
        _ = Task.Run(() => client.Follow($"{server}/api/v1/pods"));
        return () => client.cache.Count;
    }

    private async Task Follow(string url)
    {
        using var http = new HttpClient { Timeout = Timeout.InfiniteTimeSpan };
        var listing = new Listing("", "");
        do
        {
            var page = await http.GetFromJsonAsync<Page>($"{url}?limit=500&continue={Uri.EscapeDataString(listing.Continue!)}");
            Array.ForEach(page!.Items, Put);
            listing = page.Metadata;
        }
        while (!string.IsNullOrEmpty(listing.Continue));

        using var lines = new StreamReader(await http.GetStreamAsync($"{url}?watch=true&resourceVersion={listing.ResourceVersion}"), bufferSize: 1 << 16);
        while (await lines.ReadLineAsync() is { } line)
        {
            if (JsonSerializer.Deserialize<Change>(line, JsonSerializerOptions.Web) is { Type: "ADDED" or "MODIFIED" } change)
            {
                Put(change.Object);
            }
        }
    }

    private void Put(JsonElement pod)
    {
        var metadata = pod.GetProperty("metadata");
        var name = metadata.GetProperty("name").GetString()!;
        cache[$"{metadata.GetProperty("namespace")}/{name}"] = pod;
        Probe.Handle(name, pod.GetProperty("status").GetProperty("phase").GetString()!);
    }

    private sealed record Listing(string ResourceVersion, string? Continue);

    private sealed record Page(Listing Metadata, JsonElement[] Items);

    private sealed record Change(string Type, JsonElement Object);
}
