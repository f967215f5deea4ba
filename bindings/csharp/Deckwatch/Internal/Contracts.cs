using System.Reflection;
using System.Runtime.CompilerServices;
using System.Text.Json;
using System.Text.Json.Serialization.Metadata;

namespace Deckwatch.Internal;

/// <summary>What a type says about its fields, and the ways to write a model that follow from it.</summary>
internal static class Contracts
{
    /// <summary>Writes every field that a model declares, nulls too.</summary>
    public static JsonSerializerOptions EveryField { get; } = Modified(WriteEveryField);

    /// <summary>Leaves out the fields of a model that hold their default, and so may never have been set.</summary>
    public static JsonSerializerOptions ExplicitFields { get; } = Modified(SkipDefaults);

    /// <summary>Whether a type declares fields, as text, dictionaries and anonymous types do not.</summary>
    public static bool IsModel(JsonTypeInfo type) =>
        type.Kind == JsonTypeInfoKind.Object && !type.Type.IsDefined(typeof(CompilerGeneratedAttribute), inherit: false);

    /// <summary>Whether a property only derives a value: nothing is read into it, and it holds nothing to edit.</summary>
    public static bool IsComputed(JsonPropertyInfo property) =>
        property is { AssociatedParameter: null, AttributeProvider: PropertyInfo { SetMethod: null, GetMethod: { } getter } }
        && (!getter.IsDefined(typeof(CompilerGeneratedAttribute))
            || property.PropertyType.IsValueType
            || property.PropertyType == typeof(string));

    private static JsonSerializerOptions Modified(Action<JsonPropertyInfo, Lazy<object?>> modify)
    {
        var options = new JsonSerializerOptions(Model.JsonOptions)
        {
            RespectNullableAnnotations = false,
            TypeInfoResolver = Model.JsonOptions.TypeInfoResolver!.WithAddedModifier(type =>
            {
                var blank = new Lazy<object?>(() => Blank(type));
                foreach (var property in type.Properties.Where(it => IsModel(type) && it is { Get: not null, IsExtensionData: false }))
                {
                    modify(property, blank);
                }
            }),
        };
        options.MakeReadOnly();
        return options;
    }

    private static void WriteEveryField(JsonPropertyInfo property, Lazy<object?> blank) =>
        property.ShouldSerialize = static (_, _) => true;

    private static void SkipDefaults(JsonPropertyInfo property, Lazy<object?> blank)
    {
        if (IsComputed(property))
        {
            return;
        }
        var isWritten = property.ShouldSerialize ?? (static (_, value) => value is not null);
        var unset = new Lazy<string>(() => TextOf(DefaultOf(property, blank.Value)));
        // An empty mapping changes nothing, whether or not it was meant.
        property.ShouldSerialize = (owner, value) => isWritten(owner, value) && unset.Value switch
        {
            "{}" => true,
            "null" => value is not null,
            var text => TextOf(value) != text,
        };
    }

    private static string TextOf(object? value) => JsonSerializer.Serialize(value, Model.JsonOptions);

    private static object? DefaultOf(JsonPropertyInfo property, object? blank)
    {
        try
        {
            if (blank is not null)
            {
                return property.Get!(blank);
            }
        }
        catch (Exception)
        {
            // A getter may need what a blank instance lacks.
        }
        return property.AssociatedParameter?.DefaultValue ?? Zero(property.PropertyType);
    }

    /// <summary>An instance on which nothing was set, since only running its initializers shows them.</summary>
    private static object? Blank(JsonTypeInfo type)
    {
        try
        {
            return type.CreateObject?.Invoke() ?? (type.ConstructorAttributeProvider is ConstructorInfo constructor
                ? constructor.Invoke([.. constructor.GetParameters().Select(it => it.HasDefaultValue ? Type.Missing : null)])
                : null);
        }
        catch (Exception)
        {
            // A constructor may refuse blanks.
            return null;
        }
    }

    private static object? Zero(Type type) => type.IsValueType ? Activator.CreateInstance(type) : null;
}
