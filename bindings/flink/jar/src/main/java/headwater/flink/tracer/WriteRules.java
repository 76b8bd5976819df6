package headwater.flink.tracer;

import headwater.flink.analysis.FunctionFacts;
import headwater.flink.analysis.StateWrite;
import headwater.flink.analysis.UserCode;
import headwater.flink.state.TracedState;
import headwater.flink.util.Internals;
import java.lang.reflect.Field;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Finds out where the value of a write to state came from, by the call that made it. */
final class WriteRules {
  private static final StackWalker STACK = StackWalker.getInstance();

  private final List<StateWrite> writes;
  private final Map<TracedState, String> fields = new IdentityHashMap<>();
  private final Map<TracedState, List<StateWrite>> byState = new IdentityHashMap<>();
  private List<Object> functions = List.of();

  WriteRules(FunctionFacts facts) {
    writes = facts.writes;
  }

  void setOperator(Object operator) {
    functions = UserCode.functionsIn(operator);
  }

  /** Null if the analysis did not see it. */
  StateWrite ruleFor(TracedState state, Object value) {
    List<StateWrite> sites = byState.computeIfAbsent(state, this::sitesOf);
    StateWrite only = null;
    for (StateWrite site : sites) {
      if (!site.mayWrite(value)) {
        continue;
      }
      if (only != null && !only.hasSameEffect(site)) {
        return byCaller(sites);
      }
      only = site;
    }
    return only;
  }

  /** Whether the value of a write may have come from that state. */
  boolean flows(TracedState from, StateWrite write) {
    byState.computeIfAbsent(from, this::sitesOf);
    String field = fields.get(from);
    return field != null
        ? write.states.contains(field) || write.states.contains(StateWrite.UNKNOWN_STATE)
        : !fields.values().containsAll(write.states);
  }

  // Slow, but needed only where calls differ and the value does not tell them apart.
  private static StateWrite byCaller(List<StateWrite> sites) {
    String caller =
        STACK
            .walk(
                frames ->
                    frames.filter(frame -> !UserCode.isLibrary(frame.getClassName())).findFirst())
            .map(
                frame ->
                    StateWrite.place(
                        frame.getClassName(), frame.getMethodName(), frame.getLineNumber()))
            .orElse("");
    return sites.stream()
        .filter(site -> site.place.equals(caller))
        .reduce(StateWrite::either)
        .orElse(null);
  }

  // A function's fields are read late, since some get their states at the first record.
  private List<StateWrite> sitesOf(TracedState state) {
    for (Object function : functions) {
      for (Field field : UserCode.fieldsOf(function)) {
        Object value = Internals.get(function, field);
        if (value instanceof TracedState) {
          fields.put((TracedState) value, field.getName());
        }
      }
    }
    String field = fields.get(state);
    return writes.stream()
        .filter(
            site ->
                site.field.equals(field)
                    || !fields.containsValue(site.field)
                        && (field == null || site.field.equals(StateWrite.UNKNOWN_STATE)))
        .collect(Collectors.toList());
  }
}
