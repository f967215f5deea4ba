import static java.util.stream.Collectors.joining;

import java.lang.invoke.MethodType;
import java.lang.reflect.Executable;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.jar.JarFile;
import kotlin.Metadata;
import kotlin.metadata.*;
import kotlin.metadata.jvm.JvmExtensionsKt;
import kotlin.metadata.jvm.KotlinClassMetadata;

/** Lists a jar's public API twice: as Kotlin sees it, from the metadata, and as Java does. */
public class JarListing {
    private final Class<?> type;
    /** What is public in bytecode only, as Kotlin's `internal` is. */
    private final Set<String> hidden = new HashSet<>();
    private final Map<Integer, String> variables = new HashMap<>();

    private JarListing(Class<?> type) {
        this.type = type;
    }

    public static void main(String[] arguments) throws Exception {
        try (var jar = new JarFile(arguments[0])) {
            for (var entry : jar.stream().toList()) {
                var name = entry.getName().replace('/', '.');
                if (!name.endsWith(".class") || name.startsWith("deckwatch.internal.")) continue;
                var type = Class.forName(name.replaceAll("\\.class$", ""), false, ClassLoader.getSystemClassLoader());
                if (isVisible(type)) new JarListing(type).list();
            }
        }
    }

    private static KotlinClassMetadata metadata(Class<?> type) {
        var annotation = type.getAnnotation(Metadata.class);
        return annotation == null ? null : KotlinClassMetadata.readStrict(annotation);
    }

    private static boolean isVisible(Class<?> type) {
        if (type.getCanonicalName() == null || !Modifier.isPublic(type.getModifiers())) return false;
        if (type.getDeclaringClass() != null && !isVisible(type.getDeclaringClass())) return false;
        var metadata = metadata(type);
        if (metadata instanceof KotlinClassMetadata.Class it) {
            return isVisible(Attributes.getVisibility(it.getKmClass())) && !type.getName().endsWith("$serializer");
        }
        return !(metadata instanceof KotlinClassMetadata.SyntheticClass);
    }

    private static boolean isVisible(Visibility visibility) {
        return visibility == Visibility.PUBLIC || visibility == Visibility.PROTECTED;
    }

    private void list() {
        var metadata = metadata(type);
        if (metadata instanceof KotlinClassMetadata.Class it) listClass(it.getKmClass());
        if (metadata instanceof KotlinClassMetadata.FileFacade it) listMembers(it.getKmPackage());
        for (var it : type.getDeclaredConstructors()) listForJava(it, signature(it), it.toGenericString());
        for (var it : type.getDeclaredMethods()) listForJava(it, signature(it), it.toGenericString());
        for (var it : type.getDeclaredFields()) listForJava(it, it.getName(), it.toGenericString());
    }

    private void listClass(KmClass it) {
        var head = word(Attributes.getModality(it)) + when(Attributes.isData(it), "data ")
            + when(Attributes.isFunInterface(it), "fun ") + word(Attributes.getKind(it));
        print(head + declare(it.getTypeParameters()) + ": " + join(it.getSupertypes(), this::name));
        for (var entry : it.getKmEnumEntries()) print("entry " + entry.getName());
        for (var constructor : it.getConstructors()) {
            if (isVisible(Attributes.getVisibility(constructor))) {
                print("constructor" + parameters(constructor.getValueParameters()));
            } else {
                hidden.add(String.valueOf(JvmExtensionsKt.getSignature(constructor)));
            }
        }
        listMembers(it);
    }

    private void listMembers(KmDeclarationContainer container) {
        for (var it : container.getFunctions()) {
            if (!isVisible(Attributes.getVisibility(it))) {
                hidden.add(String.valueOf(JvmExtensionsKt.getSignature(it)));
                continue;
            }
            print(when(Attributes.getModality(it) == Modality.ABSTRACT, "abstract ")
                + when(Attributes.isOperator(it), "operator ") + when(Attributes.isInfix(it), "infix ")
                + when(Attributes.isSuspend(it), "suspend ") + "fun " + declare(it.getTypeParameters())
                + receiver(it.getReceiverParameterType()) + it.getName() + parameters(it.getValueParameters())
                + ": " + name(it.getReturnType()));
        }
        for (var it : container.getProperties()) {
            if (!isVisible(Attributes.getVisibility(it))) {
                hidden.add(it.getName());
                hidden.add(String.valueOf(JvmExtensionsKt.getGetterSignature(it)));
                hidden.add(String.valueOf(JvmExtensionsKt.getSetterSignature(it)));
                continue;
            }
            var writable = it.getSetter() != null && isVisible(Attributes.getVisibility(it.getSetter()));
            print((writable ? "var " : "val ") + declare(it.getTypeParameters())
                + receiver(it.getReceiverParameterType()) + it.getName() + ": " + name(it.getReturnType()));
        }
        for (var it : container.getTypeAliases()) {
            if (!isVisible(Attributes.getVisibility(it))) continue;
            print("typealias " + declare(it.getTypeParameters()) + it.getName() + " = " + name(it.getExpandedType()));
        }
    }

    private void listForJava(Member member, String signature, String text) {
        var reachable = (member.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0;
        // Java cannot call a suspending function, nor one whose name Kotlin has mangled.
        var callable = !member.isSynthetic() && !text.contains("kotlin.coroutines.Continuation")
            && (member.getName().equals(type.getName()) || member.getName().matches("\\w+"));
        if (reachable && callable && !hidden.contains(signature)) {
            print("java " + text.replace(type.getName() + ".", "").replaceAll("public |java\\.lang\\.", ""));
        }
    }

    private static String signature(Executable it) {
        var returned = it instanceof Method method ? method.getReturnType() : void.class;
        var descriptor = MethodType.methodType(returned, it.getParameterTypes()).toMethodDescriptorString();
        return (it instanceof Method ? it.getName() : "<init>") + descriptor;
    }

    private String declare(List<KmTypeParameter> parameters) {
        parameters.forEach(it -> variables.put(it.getId(), it.getName()));
        return when(!parameters.isEmpty(), "<" + join(parameters, it ->
            when(Attributes.isReified(it), "reified ") + variance(it.getVariance()) + it.getName()
                + when(!it.getUpperBounds().isEmpty(), " : " + join(it.getUpperBounds(), this::name))) + "> ");
    }

    private String parameters(List<KmValueParameter> parameters) {
        return "(" + join(parameters, it -> when(it.getVarargElementType() != null, "vararg ") + it.getName()
            + ": " + name(it.getType()) + when(Attributes.getDeclaresDefaultValue(it), " = ...")) + ")";
    }

    private String receiver(KmType it) {
        return it == null ? "" : name(it) + ".";
    }

    private String name(KmType it) {
        var base = it.getClassifier() instanceof KmClassifier.Class named
            ? named.getName().replaceFirst("^(kotlin(/collections)?|deckwatch)/", "").replace('/', '.')
            : variables.get(((KmClassifier.TypeParameter) it.getClassifier()).getId());
        var arguments = join(it.getArguments(), argument ->
            argument.getType() == null ? "*" : variance(argument.getVariance()) + name(argument.getType()));
        var extension = JvmExtensionsKt.getAnnotations(it).toString().contains("ExtensionFunctionType");
        return when(Attributes.isSuspend(it), "suspend ") + when(extension, "extension ") + base
            + when(!arguments.isEmpty(), "<" + arguments + ">") + when(Attributes.isNullable(it), "?");
    }

    private static String variance(KmVariance it) {
        return when(it != KmVariance.INVARIANT, word(it));
    }

    private static String word(Enum<?> it) {
        return it.name().toLowerCase(Locale.ROOT) + " ";
    }

    private static String when(boolean condition, String text) {
        return condition ? text : "";
    }

    private static <T> String join(List<T> items, Function<T, String> text) {
        return items.stream().map(text).collect(joining(", "));
    }

    private void print(String line) {
        System.out.println(type.getCanonicalName() + ": " + line);
    }
}
