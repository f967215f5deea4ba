using System.Net;
using System.Net.Sockets;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;
using System.Text.Json;
using System.Text.Json.Serialization;
using Deckwatch;
using static Checking;

/// <summary>The answers of a mutating webhook, as the real server stores them.</summary>
internal static class WebhookChecks
{
    public static Task AnAnswerThroughAModelKeepsWhatTheModelLacks() => Resizes(request =>
    {
        var model = request.Object.Decode<Partial>();
        return new(model with { Spec = new([model.Spec.Parts[0] with { Size = 2 }]) });
    });

    public static Task AChangeInPlaceTakesEffect() => Resizes(request =>
    {
        request.Object["spec"]!["parts"]![0]!["size"] = 2;
        return null;
    });

    public static Task AChangeInPlaceTakesEffectWhenTheObjectIsReturned() => Resizes(request =>
    {
        request.Object["spec"]!["parts"]![0]!["size"] = 2;
        return request.Object;
    });

    public static Task AModelIsReadAndAnsweredThroughTheClustersSerializer() => Resizes(
        request =>
        {
            var model = request.Object.Decode<Partial>();
            Equal(10, model.Spec.Parts[0].Size);
            return new(model with { Spec = new([model.Spec.Parts[0] with { Size = 20 }]) });
        },
        new() { Converters = { new TenthsConverter() } });

    private static async Task Resizes(Func<Admission, KubeObject?> handler, JsonSerializerOptions? serializer = null)
    {
        using var cluster = Cluster.Connect(new() { Serializer = serializer });
        using var stop = new CancellationTokenSource();
        var (address, calls) = (FreeAddress(), 0);
        WriteCertificate("tls.crt", "tls.key");
        var hooks = new Webhooks(new() { Cert = "tls.crt", Key = "tls.key", Address = address }).Mutate("/resize", request =>
        {
            calls++;
            return Task.FromResult(handler(request));
        });
        var run = cluster.RunAsync(hooks, null, stop.Token);
        var configurations = cluster.Resource("mutatingwebhookconfigurations");
        await configurations.CreateAsync(Configuration(cluster.Namespace, $"https://{address}/resize", File.ReadAllBytes("tls.crt")));
        try
        {
            var flywheels = cluster.Resource("flywheels");
            var flywheel = Flywheel("a", new KubeObject("""{"hidden": "kept", "parts": [{"name": "one", "size": 1, "hidden": "kept"}]}"""));
            // The server learns of the configuration a little later.
            await Until(() => flywheels.CreateAsync(flywheel, new() { DryRun = true }).Result is not null && calls > 0);
            SameJson(
                """{"hidden": "kept", "parts": [{"name": "one", "size": 2, "hidden": "kept"}]}""",
                (await flywheels.CreateAsync(flywheel))["spec"]);
        }
        finally
        {
            await configurations.DeleteAsync(cluster.Namespace);
            await Task.WhenAll(stop.CancelAsync(), run);
        }
    }

    private static KubeObject Configuration(string @namespace, string url, byte[] caBundle) => new($$$"""
        {"metadata": {"name": "{{{@namespace}}}"}, "webhooks": [{
            "name": "resize.example.com", "admissionReviewVersions": ["v1"], "sideEffects": "None", "failurePolicy": "Ignore",
            "clientConfig": {"url": "{{{url}}}", "caBundle": "{{{Convert.ToBase64String(caBundle)}}}"},
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "{{{@namespace}}}"} },
            "rules": [{"apiGroups": ["csharp.example.com"], "apiVersions": ["v1"], "resources": ["flywheels"], "operations": ["CREATE"]}]}]}
        """);

    private static string FreeAddress()
    {
        using var listener = new TcpListener(IPAddress.Loopback, 0);
        listener.Start();
        return $"{listener.LocalEndpoint}";
    }

    private static void WriteCertificate(string certificatePath, string keyPath)
    {
        using var key = ECDsa.Create(ECCurve.NamedCurves.nistP256);
        var names = new SubjectAlternativeNameBuilder();
        names.AddIpAddress(IPAddress.Loopback);
        var request = new CertificateRequest("CN=webhook", key, HashAlgorithmName.SHA256) { CertificateExtensions = { names.Build() } };
        using var certificate = request.CreateSelfSigned(DateTimeOffset.UtcNow.AddDays(-1), DateTimeOffset.UtcNow.AddDays(1));
        File.WriteAllText(certificatePath, certificate.ExportCertificatePem());
        File.WriteAllText(keyPath, key.ExportPkcs8PrivateKeyPem());
    }

    private sealed class TenthsConverter : JsonConverter<int>
    {
        public override int Read(ref Utf8JsonReader reader, Type type, JsonSerializerOptions options) => reader.GetInt32() * 10;

        public override void Write(Utf8JsonWriter writer, int value, JsonSerializerOptions options) => writer.WriteNumberValue(value / 10);
    }

    private sealed record Partial(Spec Spec);

    private sealed record Spec(Part[] Parts);

    private sealed record Part(string Name, int Size)
    {
        public bool IsLarge => Size > 1;
    }
}
