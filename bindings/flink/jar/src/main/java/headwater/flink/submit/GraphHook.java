package headwater.flink.submit;

import headwater.flink.util.Interceptor;
import headwater.flink.util.Internals;
import java.lang.reflect.Field;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.core.memory.MemoryUtils;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.streaming.api.graph.StreamGraphGenerator;
import org.apache.flink.streaming.api.graph.TransformationTranslator;

/**
 * Gets each job's graph just as Flink has built it, wherever that happens: in a client, in an
 * application cluster or in the SQL gateway. Flink has no interface for this, so the hook goes in
 * through the table of translators that builds the graph.
 */
public final class GraphHook {
  private static boolean isTried;

  private GraphHook() {}

  /** A job is traced if its listeners include the one that is named. */
  public static synchronized void install(String listener) {
    if (isTried) {
      return;
    }
    isTried = true;
    Optional<String> refusal = refusalOf(EnvironmentInformation.getVersion());
    if (refusal.isPresent()) {
      Messages.warn(refusal.get());
      return;
    }
    translators()
        .replaceAll(
            (kind, translator) ->
                Interceptor.around(
                    translator,
                    (method, arguments, call) -> {
                      if (method.startsWith("translateFor")) {
                        watch((TransformationTranslator.Context) arguments[1], listener);
                      }
                      return call.proceed();
                    }));
  }

  /** Why jobs cannot be traced on that version of Flink, if they cannot. */
  public static Optional<String> refusalOf(String version) {
    return version.matches("(1\\.20|2\\.2)([.-].*)?")
        ? Optional.empty()
        : Optional.of(
            "this jar works with Flink 1.20 and 2.2, not " + version + ", so jobs run without it");
  }

  @SuppressWarnings("unchecked")
  private static Map<Object, Object> translators() {
    try {
      Field table = StreamGraphGenerator.class.getDeclaredField("translatorMap");
      table.setAccessible(true);
      Object readOnly = table.get(null);
      // The JDK does not open the map inside to reflection.
      long inner = MemoryUtils.UNSAFE.objectFieldOffset(readOnly.getClass().getDeclaredField("m"));
      return (Map<Object, Object>) MemoryUtils.UNSAFE.getObject(readOnly, inner);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Headwater does not know this build of Flink", e);
    }
  }

  private static void watch(TransformationTranslator.Context context, String listener) {
    Object generator = Internals.get(context, "streamGraphGenerator");
    Map<Transformation<?>, Collection<Integer>> translated =
        Internals.get(generator, "alreadyTransformed");
    if (!(translated instanceof Translated)
        && context
            .getGraphGeneratorConfig()
            .getOptional(DeploymentOptions.JOB_LISTENERS)
            .orElse(List.of())
            .contains(listener)) {
      Internals.set(generator, "alreadyTransformed", new Translated(translated, context));
    }
  }

  /** The generator's own record of what it has done, which it clears as its last step. */
  private static final class Translated
      extends IdentityHashMap<Transformation<?>, Collection<Integer>> {
    private final transient TransformationTranslator.Context context;

    Translated(
        Map<Transformation<?>, Collection<Integer>> soFar,
        TransformationTranslator.Context context) {
      super(soFar);
      this.context = context;
    }

    @Override
    public void clear() {
      GraphRewriter.rewrite(context.getStreamGraph(), keySet(), context.getGraphGeneratorConfig());
      super.clear();
    }
  }
}
