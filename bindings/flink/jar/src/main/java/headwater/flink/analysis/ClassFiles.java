package headwater.flink.analysis;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/** The bytecode of a job's own classes. */
final class ClassFiles {
  /** A method with its class. */
  static final class Code {
    final ClassNode owner;
    final MethodNode method;

    Code(ClassNode owner, MethodNode method) {
      this.owner = owner;
      this.method = method;
    }
  }

  private final ClassLoader loader;
  private final Set<String> hierarchy = new HashSet<>();
  private final String vendor;
  private final Map<String, ClassNode> classes = new HashMap<>();

  ClassFiles(ClassLoader loader, String functionClass) {
    this.loader = loader;
    vendor = vendorOf(functionClass);
    for (String name = functionClass; isOutsideFlink(name); name = read(name).superName) {
      hierarchy.add(name);
    }
  }

  /** Such as com/example. Code from elsewhere is a library, whose caches are its own business. */
  private static String vendorOf(String className) {
    String[] parts = className.split("/");
    return String.join("/", Arrays.asList(parts).subList(0, Math.min(2, parts.length - 1)));
  }

  private static boolean isOutsideFlink(String className) {
    return className != null
        && !className.startsWith("[")
        && !UserCode.isLibrary(className.replace('/', '.'));
  }

  boolean isFunction(String className) {
    return hierarchy.contains(className);
  }

  boolean isOwn(String className) {
    return hierarchy.contains(className)
        || isOutsideFlink(className) && vendorOf(className).equals(vendor);
  }

  /** Null if the method is abstract there, or not the job's own. */
  Code find(String className, String name, String descriptor) {
    for (String at = className; isOwn(at); at = read(at).superName) {
      for (MethodNode method : read(at).methods) {
        if (method.name.equals(name) && method.desc.equals(descriptor)) {
          return method.instructions.size() > 0 ? new Code(read(at), method) : null;
        }
      }
    }
    return null;
  }

  /** The methods that a class has, with those that it inherits from the job's other classes. */
  List<Code> methodsOf(String className) {
    Map<String, Code> methods = new LinkedHashMap<>();
    for (String at = className; isOwn(at); at = read(at).superName) {
      for (MethodNode method : read(at).methods) {
        methods.putIfAbsent(method.name + method.desc, new Code(read(at), method));
      }
    }
    return new ArrayList<>(methods.values());
  }

  private ClassNode read(String className) {
    return classes.computeIfAbsent(
        className,
        name -> {
          try (InputStream bytes = loader.getResourceAsStream(name + ".class")) {
            ClassNode node = new ClassNode();
            new ClassReader(bytes).accept(node, ClassReader.SKIP_FRAMES);
            return node;
          } catch (IOException e) {
            throw new UncheckedIOException("cannot read " + name, e);
          }
        });
  }
}
