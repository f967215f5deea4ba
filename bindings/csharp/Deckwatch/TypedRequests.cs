using System.Collections;
using System.Runtime.CompilerServices;
using Deckwatch.Internal;

namespace Deckwatch;

// C# has no constraint for "not anonymous". But a record is IEquatable, and a class in KubernetesClient's shape has
// `new()`, while an anonymous type has neither. Text, dictionaries and KubeObject do, so they have overloads too.
public sealed partial class Context
{
    /// <summary>As <see cref="ApplyAsync(object, RequestOptions?)"/>, and gives the stored object as the same model.</summary>
    public Task<T> ApplyAsync<T>(T body, RequestOptions? options = null) where T : class, new() =>
        As<T>(ApplyAsync((object)body, options));

    /// <inheritdoc cref="ApplyAsync{T}(T, RequestOptions?)"/>
    public Task<T> ApplyAsync<T>(IEquatable<T> body, RequestOptions? options = null) where T : class =>
        As<T>(ApplyAsync((object)body, options));

    /// <inheritdoc cref="ApplyAsync(object, RequestOptions?)"/>
    public Task<KubeObject> ApplyAsync(string body, RequestOptions? options = null) => ApplyAsync((object)body, options);

    /// <inheritdoc cref="ApplyAsync(object, RequestOptions?)"/>
    [OverloadResolutionPriority(1)]
    public Task<KubeObject> ApplyAsync(IDictionary body, RequestOptions? options = null) => ApplyAsync((object)body, options);

    /// <summary>As <see cref="CreateAsync(object, RequestOptions?)"/>, and gives the stored object as the same model.</summary>
    public Task<T> CreateAsync<T>(T body, RequestOptions? options = null) where T : class, new() =>
        As<T>(CreateAsync((object)body, options));

    /// <inheritdoc cref="CreateAsync{T}(T, RequestOptions?)"/>
    public Task<T> CreateAsync<T>(IEquatable<T> body, RequestOptions? options = null) where T : class =>
        As<T>(CreateAsync((object)body, options));

    /// <inheritdoc cref="CreateAsync(object, RequestOptions?)"/>
    public Task<KubeObject> CreateAsync(string body, RequestOptions? options = null) => CreateAsync((object)body, options);

    /// <inheritdoc cref="CreateAsync(object, RequestOptions?)"/>
    [OverloadResolutionPriority(1)]
    public Task<KubeObject> CreateAsync(IDictionary body, RequestOptions? options = null) => CreateAsync((object)body, options);

    /// <summary>The server's object of the type's kind and of this name or key, if there is one.</summary>
    public async Task<T?> GetAsync<T>(string name, RequestOptions? options = null) where T : class =>
        (await GetAsync(KindOf<T>(), name, options).ConfigureAwait(false))?.Decode<T>();

    /// <summary>Patches the object of the type's kind and of this name or key.</summary>
    public Task<T> PatchAsync<T>(string name, object patch, RequestOptions? options = null) where T : class =>
        As<T>(PatchAsync(KindOf<T>(), name, patch, options));

    /// <summary>Deletes the object of the type's kind and of this name or key. One that is already gone is no error.</summary>
    public Task DeleteAsync<T>(string name, RequestOptions? options = null) where T : class => DeleteAsync(KindOf<T>(), name, options);

    private static string KindOf<T>() => DeclaredKind.Required(typeof(T)).Name;

    private static async Task<T> As<T>(Task<KubeObject> write) where T : class =>
        await write.ConfigureAwait(false) is var stored && typeof(T) == typeof(KubeObject) ? (T)(object)stored
            : stored.Decode<T>($"the write was made, but its answer for {stored.Key}");
}
