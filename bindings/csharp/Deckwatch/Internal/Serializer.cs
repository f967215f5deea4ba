using System.Reflection;
using System.Runtime.CompilerServices;
using System.Text.Encodings.Web;
using System.Text.Json;
using System.Text.Json.Serialization;
using System.Text.Json.Serialization.Metadata;

namespace Deckwatch.Internal;

/// <summary>How one cluster reads and writes models: the user's options, with what Kubernetes needs added.</summary>
internal sealed class Serializer
{
    private static readonly ConditionalWeakTable<JsonSerializerOptions, Serializer> Owners = [];

    private Serializer(JsonSerializerOptions given)
    {
        Options = Completed(given);
        EveryField = Contracts.WritingEveryField(Options);
        ExplicitFields = Contracts.SkippingDefaults(Options);
        Array.ForEach([Options, EveryField, ExplicitFields], it => Owners.Add(it, this));
    }

    public static Serializer Default { get; } = new(new());

    public JsonSerializerOptions Options { get; }

    /// <summary>Writes every field that a model declares, nulls too.</summary>
    public JsonSerializerOptions EveryField { get; }

    /// <summary>Leaves out the fields of a model that hold their default, and so may never have been set.</summary>
    public JsonSerializerOptions ExplicitFields { get; }

    public static Serializer Of(JsonSerializerOptions? given) => given is null ? Default : Owning(given) ?? new(given);

    /// <summary>The serializer that made these options, if one did.</summary>
    public static Serializer? Owning(JsonSerializerOptions options) => Owners.TryGetValue(options, out var owner) ? owner : null;

    public Model<T> ModelOf<T>() where T : class => typeof(T) == typeof(KubeObject)
        ? (Model<T>)(object)new Model<KubeObject>(json => new(json, null, this), it => Bodies.Text(it, this)) { IsWhole = true }
        : Model.Of((JsonTypeInfo<T>)Options.GetTypeInfo(typeof(T)));

    private static JsonSerializerOptions Completed(JsonSerializerOptions given)
    {
        // A source-generated context knows no anonymous type.
        var resolver = JsonTypeInfoResolver.Combine(given.TypeInfoResolver, new DefaultJsonTypeInfoResolver());
        var options = new JsonSerializerOptions(given)
        {
            PropertyNamingPolicy = given.PropertyNamingPolicy ?? JsonNamingPolicy.CamelCase,
            // The keys of labels and of data are the user's text.
            DictionaryKeyPolicy = null,
            // In a patch, a null would remove the field.
            DefaultIgnoreCondition = JsonIgnoreCondition.WhenWritingNull,
            // Escaping for HTML could take a body past the server's limit.
            Encoder = JavaScriptEncoder.UnsafeRelaxedJsonEscaping,
            MaxDepth = KubeObject.MaxDepth,
            RespectNullableAnnotations = true,
            TypeInfoResolver = resolver
                .WithAddedModifier(RequireWhatCannotBeNull)
                .WithAddedModifier(WriteAnonymousTypesAsSpelled)
                .WithAddedModifier(WireForms.ConvertTrees),
        };
        options.Converters.Add(new JsonStringEnumConverter());
        return WireForms.AddedTo(options);
    }

    // An anonymous type has only the properties that its author wrote, and in a patch null means "remove".
    // It spells Kubernetes' own names, whatever the policy for models is.
    private static void WriteAnonymousTypesAsSpelled(JsonTypeInfo type)
    {
        if (type.Type.IsDefined(typeof(CompilerGeneratedAttribute), inherit: false))
        {
            foreach (var property in type.Properties)
            {
                property.ShouldSerialize = static (_, _) => true;
                property.Name = JsonNamingPolicy.CamelCase.ConvertName((property.AttributeProvider as MemberInfo)?.Name ?? property.Name);
            }
        }
    }

    // Otherwise a missing field would leave null in a record whose type says that it cannot be.
    private static void RequireWhatCannotBeNull(JsonTypeInfo type)
    {
        foreach (var property in type.Properties)
        {
            if (property.AssociatedParameter is { HasDefaultValue: false, IsNullable: false, IsMemberInitializer: false }
                && !property.PropertyType.IsValueType && property.Set is not null)
            {
                property.IsRequired = true;
            }
        }
    }
}
