using System.Net.Http.Json;
using System.Runtime.InteropServices;
using System.Security.Cryptography.X509Certificates;
using System.Text.Json;

/// <summary>A paged list and a watch into a dictionary of whole objects, on HttpClient and System.Text.Json.</summary>
internal sealed class ByHand
{
    private readonly Dictionary<string, JsonElement> cache = [];
    // No pod here moves or goes.
    private readonly Dictionary<string, HashSet<string>> byNode = [];

    public static Cache Start()
    {
        var config = JsonElement.Parse(File.ReadAllText(Environment.GetEnvironmentVariable("KUBECONFIG")!));
        var cluster = config.GetProperty("clusters")[0].GetProperty("cluster");
        var http = Connect(cluster, config.GetProperty("users")[0].GetProperty("user"));
        var client = new ByHand();
        _ = Task.Run(() => client.Follow(http, $"{cluster.GetProperty("server")}/api/v1/pods"));
        return new(() => client.cache.Count, () => client.cache.Values.ToList().ForEach(Read));
    }

    private static HttpClient Connect(JsonElement cluster, JsonElement user)
    {
        var handler = new SocketsHttpHandler();
        var http = new HttpClient(handler) { Timeout = Timeout.InfiniteTimeSpan };
        if (Probe.OnCluster)
        {
            var trust = new X509ChainPolicy { TrustMode = X509ChainTrustMode.CustomRootTrust, RevocationMode = X509RevocationMode.NoCheck };
            trust.CustomTrustStore.ImportFromPemFile(cluster.GetProperty("certificate-authority").GetString()!);
            handler.SslOptions.CertificateChainPolicy = trust;
            http.DefaultRequestHeaders.Authorization = new("Bearer", user.GetProperty("token").GetString());
        }
        return http;
    }

    private static void Read(JsonElement pod)
    {
        var metadata = pod.GetProperty("metadata");
        var status = pod.GetProperty("status");
        var name = metadata.GetProperty("name").GetString()!;
        if (!Probe.OnCluster)
        {
            Probe.Handle(name, status.GetProperty("phase").GetString()!);
            return;
        }
        var letters = Letters(pod.GetProperty("spec").GetProperty("containers"), "image")
            + Letters(status.GetProperty("conditions"), "status")
            + metadata.GetProperty("labels").EnumerateObject().Sum(it => it.Name.Length + it.Value.GetString()!.Length);
        Probe.Handle(name, $"{letters}");
    }

    private static int Letters(JsonElement items, string field) =>
        items.EnumerateArray().Sum(it => it.GetProperty(field).GetString()!.Length);

    private async Task Follow(HttpClient http, string url)
    {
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
        var key = $"{metadata.GetProperty("namespace")}/{metadata.GetProperty("name")}";
        cache[key] = pod;
        if (Probe.OnCluster)
        {
            var node = pod.GetProperty("spec").GetProperty("nodeName").GetString()!;
            (CollectionsMarshal.GetValueRefOrAddDefault(byNode, node, out _) ??= []).Add(key);
        }
        Read(pod);
    }

    private sealed record Listing(string ResourceVersion, string? Continue);

    private sealed record Page(Listing Metadata, JsonElement[] Items);

    private sealed record Change(string Type, JsonElement Object);
}
