using System.Globalization;
using System.Reflection;
using System.Runtime.CompilerServices;

/// <summary>Lists the package's public API. It is built into the consumer project.</summary>
internal static class AssemblyListing
{
    private const BindingFlags Declared = BindingFlags.DeclaredOnly | BindingFlags.Instance
        | BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic;

    private static readonly NullabilityInfoContext Nulls = new();

    public static Task Run()
    {
        CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
        Type[] ofEachPackage = [typeof(Deckwatch.Cluster), typeof(Deckwatch.Hosting.DeckwatchBuilder)];
        foreach (var type in ofEachPackage.SelectMany(it => it.Assembly.GetExportedTypes()))
        {
            foreach (var line in type.GetMembers(Declared).Select(Describe).OfType<string>().Concat(Heads(type)))
            {
                Console.WriteLine($"{Name(type)}: {line.Replace("Deckwatch.", "")}");
            }
        }
        return Task.CompletedTask;
    }

    private static IEnumerable<string> Heads(Type type)
    {
        var kind = type switch
        {
            { IsEnum: true } => "enum",
            { IsValueType: true } => "struct",
            { IsInterface: true } => "interface",
            { IsAbstract: true, IsSealed: true } => "static class",
            _ => When(type.IsAbstract, "abstract ") + When(type.IsSealed, "sealed ") + "class",
        };
        yield return kind + Constraints(type.GetGenericArguments());
        // Those of an enum, for one, depend on the version of .NET.
        var interfaces = type.GetInterfaces().Except(type.BaseType?.GetInterfaces() ?? []);
        foreach (var parent in interfaces.Append(type.BaseType).OfType<Type>().Where(it => it.IsVisible))
        {
            if (parent != typeof(object)) yield return $"is {Name(parent)}";
        }
    }

    private static string? Describe(MemberInfo member) => member switch
    {
        ConstructorInfo it when IsVisible(it) => $"{Modifiers(it)}new({Parameters(it.GetParameters())})",
        MethodInfo it when IsVisible(it) && IsCalledByName(it) =>
            $"{Modifiers(it)}{it.Name}{Arguments(it.GetGenericArguments().Select(argument => argument.Name))}"
            + $"({When(it.IsDefined(typeof(ExtensionAttribute)), "this ")}{Parameters(it.GetParameters())}): "
            + Name(it.ReturnType, Nulls.Create(it.ReturnParameter)) + Constraints(it.GetGenericArguments()),
        PropertyInfo it when it.GetAccessors(true).FirstOrDefault(IsVisible) is { } accessor =>
            Modifiers(accessor) + When(it.IsDefined(typeof(RequiredMemberAttribute)), "required ") + it.Name
            + When(it.GetIndexParameters().Length > 0, $"[{Parameters(it.GetIndexParameters())}]")
            + $": {Name(it.PropertyType, Nulls.Create(it))} {{ {When(IsVisible(it.GetMethod), "get; ")}{Setter(it)}}}",
        FieldInfo { IsSpecialName: false } it when it.IsPublic || it.IsFamily =>
            $"{When(it.IsStatic, "static ")}{When(it.IsInitOnly, "readonly ")}{it.Name}: {Name(it.FieldType, Nulls.Create(it))}"
            + (it.IsLiteral ? $" = {it.GetRawConstantValue()}" : ""),
        EventInfo it when IsVisible(it.AddMethod) => $"event {it.Name}: {Name(it.EventHandlerType!, Nulls.Create(it))}",
        _ => null,
    };

    private static bool IsVisible(MethodBase? method) =>
        method is not null && (method.IsPublic || method.IsFamily || method.IsFamilyOrAssembly);

    private static bool IsCalledByName(MethodInfo method) =>
        method.IsSpecialName ? method.Name.StartsWith("op_", StringComparison.Ordinal) : !method.Name.Contains('<');

    private static string Modifiers(MethodBase method) =>
        When(!method.IsPublic, "protected ") + When(method.IsStatic, "static ") + When(method.IsAbstract, "abstract ");

    private static string Setter(PropertyInfo property) => !IsVisible(property.SetMethod) ? ""
        : property.SetMethod!.ReturnParameter.GetRequiredCustomModifiers().Contains(typeof(IsExternalInit)) ? "init; " : "set; ";

    private static string Parameters(ParameterInfo[] parameters) => string.Join(", ", parameters.Select(it =>
        When(it.IsDefined(typeof(ParamArrayAttribute)) || it.IsDefined(typeof(ParamCollectionAttribute)), "params ")
        + When(it.ParameterType.IsByRef, it.IsOut ? "out " : it.IsIn ? "in " : "ref ")
        + $"{Name(it.ParameterType, Nulls.Create(it))} {it.Name}"
        + When(it.HasDefaultValue, $" = {it.DefaultValue ?? "default"}")));

    private static string Constraints(Type[] variables) => string.Concat(
        from variable in variables
        let flags = variable.GenericParameterAttributes
        let bounds = variable.GetGenericParameterConstraints().Select(it => Name(it))
            .Concat(flags == GenericParameterAttributes.None ? [] : [flags.ToString()])
        where bounds.Any()
        select $" where {variable.Name} : {string.Join(", ", bounds)}");

    private static string Name(Type type, NullabilityInfo? nulls = null)
    {
        if (type.IsByRef) return Name(type.GetElementType()!, nulls);
        if (Nullable.GetUnderlyingType(type) is { } value) return $"{Name(value)}?";
        var mark = When(nulls?.ReadState == NullabilityState.Nullable, "?");
        // Reflection tells `T` from `T?` only where `T : class`.
        if (type.IsGenericParameter)
        {
            return type.Name + When(type.GenericParameterAttributes.HasFlag(GenericParameterAttributes.ReferenceTypeConstraint), mark);
        }
        if (type.IsArray) return $"{Name(type.GetElementType()!, nulls?.ElementType)}[]{mark}";
        var owner = type.DeclaringType is { } outer ? $"{Name(outer)}."
            : When(type.Namespace?.Split('.')[0] != "System", $"{type.Namespace}.");
        var arguments = type.GetGenericArguments()
            .Select((it, index) => Name(it, nulls?.GenericTypeArguments.ElementAtOrDefault(index)));
        return owner + type.Name.Split('`')[0] + Arguments(arguments) + mark;
    }

    private static string Arguments(IEnumerable<string> names) => When(names.Any(), $"<{string.Join(", ", names)}>");

    private static string When(bool condition, string text) => condition ? text : "";
}
