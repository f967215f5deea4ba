// Classes in the shape of KubernetesClient's: mutable, with no nullable annotations, and with explicit JSON names.
#nullable disable

using System.Globalization;
using System.Text.Json;
using System.Text.Json.Serialization;

namespace ClientShapes;

[AttributeUsage(AttributeTargets.Class)]
internal sealed class KubernetesEntityAttribute : Attribute
{
    public string Group { get; set; }
    public string ApiVersion { get; set; }
    public string Kind { get; set; }
    public string PluralName { get; set; }
}

[KubernetesEntity(Group = "", ApiVersion = "v1", Kind = "Service", PluralName = "services")]
internal sealed class V1Service
{
    [JsonPropertyName("apiVersion")] public string ApiVersion { get; set; }
    [JsonPropertyName("kind")] public string Kind { get; set; }
    [JsonPropertyName("metadata")] public V1ObjectMeta Metadata { get; set; }
    [JsonPropertyName("spec")] public V1ServiceSpec Spec { get; set; }
}

internal sealed class V1ObjectMeta
{
    [JsonPropertyName("name")] public string Name { get; set; }
    [JsonPropertyName("namespace")] public string NamespaceProperty { get; set; }
    [JsonPropertyName("uid")] public string Uid { get; set; }
    [JsonPropertyName("creationTimestamp")] public DateTime? CreationTimestamp { get; set; }
    [JsonPropertyName("labels")] public IDictionary<string, string> Labels { get; set; }
}

internal sealed class V1ServiceSpec
{
    [JsonPropertyName("clusterIP")] public string ClusterIP { get; set; }
    [JsonPropertyName("ports")] public IList<V1ServicePort> Ports { get; set; }
}

internal sealed class V1ServicePort
{
    [JsonPropertyName("name")] public string Name { get; set; }
    [JsonPropertyName("port")] public int Port { get; set; }
    [JsonPropertyName("targetPort")] public IntOrString TargetPort { get; set; }
}

[JsonConverter(typeof(Converter))]
internal sealed record IntOrString(string Value)
{
    private sealed class Converter : JsonConverter<IntOrString>
    {
        public override IntOrString Read(ref Utf8JsonReader reader, Type type, JsonSerializerOptions options) =>
            new(JsonElement.ParseValue(ref reader).ToString());

        public override void Write(Utf8JsonWriter writer, IntOrString value, JsonSerializerOptions options) =>
            writer.WriteRawValue(int.TryParse(value.Value, CultureInfo.InvariantCulture, out _) ? value.Value : $"\"{value.Value}\"");
    }
}
