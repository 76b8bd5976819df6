package headwater.flink.analysis;

import headwater.flink.ancestry.Caveat;
import java.io.Serializable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** What has been seen so far in one function's code. */
final class Findings {
  final FunctionFacts facts;
  int emits;

  // By field and part: whether records or state went into it, rather than only a count.
  private final Map<String, Map<String, Boolean>> stores = new TreeMap<>();
  private final Map<String, Flow> contents = new HashMap<>();
  private final Set<FieldRead> inOutputs = new HashSet<>();
  private final Set<FieldRead> inConditions = new HashSet<>();
  private final Set<String> changedInPlace = new TreeSet<>();

  // By the calls that lead to each. An instruction is seen again as more paths reach it.
  private final Map<List<Object>, StateWrite> writes = new LinkedHashMap<>();

  Findings(FunctionFacts facts) {
    this.facts = facts;
  }

  void stored(String field, String part, Flow value) {
    stores
        .computeIfAbsent(field, key -> new HashMap<>())
        .merge(part, value.hasData(), Boolean::logicalOr);
    contents.computeIfAbsent(field, key -> new Flow()).dependOn(value);
    value.fields.stream().filter(read -> !read.field.equals(field)).forEach(inOutputs::add);
  }

  /** All that may have been put in a field, for a call that reads back what it has written. */
  Flow contentsOf(String field) {
    Flow all = contents.getOrDefault(field, new Flow()).copy();
    all.isCertain = false;
    return all;
  }

  void output(Flow value) {
    inOutputs.addAll(value.fields);
  }

  void tested(Flow value) {
    inConditions.addAll(value.fields);
  }

  void changedInPlace(String state) {
    changedInPlace.add(state);
  }

  /** `isFirstValue` if the state had no value on this path. */
  StateWrite written(
      List<Object> calls, String place, String field, Flow value, boolean isFirstValue) {
    output(value);
    StateWrite write = new StateWrite();
    write.place = place;
    write.field = field;
    write.usesInput = value.hasInput;
    write.states.addAll(value.states);
    write.isCertain = value.isCertain && !value.states.isEmpty();
    write.isComputed = value.isComputed;
    write.literal = (Serializable) value.literal;
    if (!value.states.isEmpty()) {
      write.kind = StateWrite.Kind.DERIVED;
    } else if (value.hasInput || isFirstValue) {
      write.kind = StateWrite.Kind.FROM_INPUT;
    } else {
      write.kind = value.isZero ? StateWrite.Kind.EMPTY : StateWrite.Kind.CONSTANT;
    }
    writes.put(calls, write);
    return write;
  }

  void conclude(boolean isTrusted) {
    for (StateWrite write : writes.values()) {
      boolean accumulates =
          writes.values().stream()
              .anyMatch(other -> other.field.equals(write.field) && !other.states.isEmpty());
      if (write.kind == StateWrite.Kind.CONSTANT && accumulates) {
        write.kind = StateWrite.Kind.FROM_INPUT; // as a count that starts again at 1
      }
      facts.writes.add(write);
      if (write.states.contains(write.field)) {
        changedInPlace.remove(write.field);
      }
    }
    if (!changedInPlace.isEmpty()) {
      blame(
          Caveat.UNTRACED_STATE,
          "it changes a value of "
              + String.join(", ", changedInPlace)
              + " without writing it back");
    }
    List<String> keeping =
        stores.keySet().stream().filter(this::keepsData).collect(Collectors.toList());
    if (!keeping.isEmpty() && !isTrusted && !facts.declaresAncestry) {
      blame(Caveat.PLAIN_FIELDS, "in " + String.join(", ", keeping));
    }
  }

  void blame(Caveat caveat, String detail) {
    facts.caveat = caveat;
    facts.detail = detail;
  }

  /** A count that only picks records, as a sampler's does, adds nothing to their ancestry. */
  private boolean keepsData(String field) {
    return stores.get(field).entrySet().stream()
        .anyMatch(
            store ->
                isSeen(inOutputs, field, store.getKey())
                    || store.getValue() && isSeen(inConditions, field, store.getKey()));
  }

  private static boolean isSeen(Set<FieldRead> reads, String field, String part) {
    return reads.stream().anyMatch(read -> read.field.equals(field) && read.sees(part));
  }
}
