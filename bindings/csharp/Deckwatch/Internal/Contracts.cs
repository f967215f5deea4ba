using System.Reflection;
using System.Runtime.CompilerServices;
using System.Text.Json;
using System.Text.Json.Serialization.Metadata;

namespace Deckwatch.Internal;

/// <summary>What a type says about its fields, and the ways to write a model that follow from it.</summary>
internal static class Contracts
{
    public static JsonSerializerOptions WritingEveryField(JsonSerializerOptions options) => Modified(options, WriteEveryField);

    public static JsonSerializerOptions SkippingDefaults(JsonSerializerOptions options)
    {
        // A default may hold null where its type forbids that.
        var lenient = Modified(options, static (_, _) => { });
        return Modified(options, (type, property) => SkipDefaults(type, property, lenient));
    }

    /// <summary>Whether a type declares fields, as text, dictionaries and anonymous types do not.</summary>
    public static bool IsModel(JsonTypeInfo type) =>
        type.Kind == JsonTypeInfoKind.Object && !type.Type.IsDefined(typeof(CompilerGeneratedAttribute), inherit: false);

    /// <summary>Whether a property only derives a value: nothing is read into it, and it holds nothing to edit.</summary>
    public static bool IsComputed(JsonPropertyInfo property) =>
        property is { AssociatedParameter: null, AttributeProvider: PropertyInfo { SetMethod: null, GetMethod: { } getter } }
        && (!getter.IsDefined(typeof(CompilerGeneratedAttribute))
            || property.PropertyType.IsValueType
            || property.PropertyType == typeof(string));

    private static JsonSerializerOptions Modified(JsonSerializerOptions original, Action<JsonTypeInfo, JsonPropertyInfo> modify)
    {
        var options = new JsonSerializerOptions(original)
        {
            RespectNullableAnnotations = false,
            TypeInfoResolver = original.TypeInfoResolver!.WithAddedModifier(type =>
            {
                foreach (var property in type.Properties.Where(it => IsModel(type) && it is { Get: not null, IsExtensionData: false }))
                {
                    modify(type, property);
                }
            }),
        };
        options.MakeReadOnly();
        return options;
    }

    private static void WriteEveryField(JsonTypeInfo type, JsonPropertyInfo property) =>
        property.ShouldSerialize = static (_, _) => true;

    private static void SkipDefaults(JsonTypeInfo type, JsonPropertyInfo property, JsonSerializerOptions lenient)
    {
        if (IsComputed(property))
        {
            return;
        }
        var isWritten = property.ShouldSerialize ?? (static (_, value) => value is not null);
        property.ShouldSerialize = (owner, value) => isWritten(owner, value) && DefaultOf(type, property, owner) switch
        {
            null => value is not null,
            // An empty mapping changes nothing, whether or not it was meant.
            var unset => TextOf(unset) is var text && (text == "{}" || text != TextOf(value)),
        };

        string TextOf(object? value) => JsonSerializer.Serialize(value, lenient);
    }

    /// <summary>What the property holds in a new instance, since only running an initializer shows its value.</summary>
    private static object? DefaultOf(JsonTypeInfo type, JsonPropertyInfo property, object owner)
    {
        try
        {
            return property.Get!(type.CreateObject?.Invoke() ?? Construct(type, property, owner));
        }
        catch (Exception)
        {
            // A constructor may refuse the default of this parameter.
            return property.AssociatedParameter?.DefaultValue
                ?? (property.PropertyType.IsValueType ? Activator.CreateInstance(property.PropertyType) : null);
        }
    }

    /// <summary>An instance with the owner's arguments, which the constructor is known to accept, but for one.</summary>
    private static object Construct(JsonTypeInfo type, JsonPropertyInfo unset, object owner)
    {
        var constructor = (ConstructorInfo)type.ConstructorAttributeProvider!;
        return constructor.Invoke([.. constructor.GetParameters().Select(Argument)]);

        object? Argument(ParameterInfo parameter) =>
            type.Properties.FirstOrDefault(it => it != unset && it.AssociatedParameter?.Position == parameter.Position) is { Get: { } get }
                ? get(owner)
                : parameter.HasDefaultValue ? Type.Missing : null;
    }
}
