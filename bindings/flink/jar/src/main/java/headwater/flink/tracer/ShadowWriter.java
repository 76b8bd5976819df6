package headwater.flink.tracer;

import headwater.flink.analysis.StateWrite;
import headwater.flink.ancestry.Caveat;
import headwater.flink.ancestry.Lineage;
import headwater.flink.ancestry.Nodes;
import headwater.flink.ancestry.Parents;
import headwater.flink.plan.Subtask;
import headwater.flink.state.TracedState;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;

/** Gives an entry that a user's function writes the ancestry of the value written. */
final class ShadowWriter {
  // Past this many entries behind one value, copying their ancestry could outweigh the job.
  private static final int MOST_ENTRIES = 32;

  private final Subtask subtask;
  private final StateReads reads;
  private final WriteRules rules;
  private final Parents added;

  // Of the write in hand: the entries that its value came from, and what is in doubt.
  private final List<StateRead> sources = new ArrayList<>();
  private Caveat caveat;
  private boolean usesInput;

  ShadowWriter(Subtask subtask, StateReads reads, WriteRules rules) {
    this.subtask = subtask;
    this.reads = reads;
    this.rules = rules;
    added = new Parents(subtask.cap);
  }

  void write(TracedState state, Object mapKey, Object value, Lineage input) throws Exception {
    StateRead own = reads.find(state, mapKey);
    findSources(state, own, value, mapKey == null);
    Lineage fresh = usesInput ? input : null;
    if (sources.size() == 1
        && sources.get(0) == own
        && own.ancestry != subtask.caveat(Caveat.BEFORE_HEADWATER)) {
      if (!own.hasGrown) {
        state.shadow.append(
            mapKey, added.clear().add(fresh).add(subtask.caveat(caveat)), subtask.cap);
      }
      own.hasGrown = true;
      return;
    }
    // Entries that are merged are copied each time, so they get the smaller cap.
    state.shadow.set(mapKey, merged(fresh), sources.isEmpty() ? subtask.cap : subtask.runningCap);
    reads.noteReplaced(state, mapKey, false);
  }

  void add(TracedState state, Object element, Lineage input) throws Exception {
    findSources(state, null, element, false);
    Lineage all = sources.isEmpty() ? input : merged(input);
    if (state.isList) {
      state.appendRow(all);
    } else {
      state.shadow.append(null, all, subtask.cap);
    }
    reads.noteReplaced(state, null, false);
  }

  /** An element that was in the list keeps its own ancestry. */
  void writeList(TracedState state, List<?> elements, Object inputRecord, Lineage input)
      throws Exception {
    StateRead own = reads.find(state, null);
    StateWrite rule = findSources(state, own, elements, false);
    boolean isRearranged = rule != null && !rule.isComputed && own != null && own.each != null;
    if (isRearranged) {
      sources.remove(own);
      caveat = sources.isEmpty() ? null : caveat;
    }
    Nodes ofNew = merged(input).keep();
    List<Nodes> each = new ArrayList<>();
    if (isRearranged && rule.usesInput && hasOneNewAtEnd(own.elements, elements)) {
      each.addAll(own.each.subList(own.each.size() + 1 - elements.size(), own.each.size()));
      each.add(ofNew);
    } else {
      RowIndex known = new RowIndex(subtask, false);
      for (int i = 0; isRearranged && i < own.elements.size(); i++) {
        known.add(own.elements.get(i), own.each.get(i));
      }
      for (Object element : elements) {
        Nodes old = known.find(element);
        boolean mayBeNew =
            old != null && rule.usesInput && (element == inputRecord || isShared(element));
        each.add(mayBeNew ? known.either(old, ofNew) : old != null ? old : ofNew);
      }
    }
    state.setEach(null, each);
    reads.noteReplaced(state, null, false);
  }

  /** The usual way to keep the last few values. */
  private static boolean hasOneNewAtEnd(List<?> before, List<?> after) {
    int kept = after.size() - 1;
    if (kept > before.size()) {
      return false;
    }
    Iterator<?> now = after.iterator();
    boolean isOld =
        before.stream().anyMatch(element -> element == after.get(kept) && !isShared(element));
    return !isOld
        && before.stream().skip(before.size() - kept).allMatch(element -> element == now.next());
  }

  /** Whether the JVM may give one object for equal values, so that identity proves nothing. */
  private static boolean isShared(Object value) {
    return value instanceof Number
            && Math.abs(((Number) value).doubleValue()) <= 128
            && !(value instanceof Double)
        || value instanceof Boolean
        || value instanceof Character
        || value instanceof Enum;
  }

  private Lineage merged(Lineage input) {
    added.clear();
    if (!sources.isEmpty()) {
      added.add(
          Nodes.union(sources.stream().map(read -> read.ancestry).collect(Collectors.toList())));
    }
    return added.add(input).add(subtask.caveat(caveat));
  }

  private StateWrite findSources(TracedState state, StateRead own, Object value, boolean mayReset) {
    sources.clear();
    caveat = null;
    usesInput = true;
    if (reads.isEmpty() && !(mayReset && StateWrite.isZero(value))) {
      return null;
    }
    StateWrite rule = rules.ruleFor(state, value);
    StateWrite.Kind kind = rule == null ? StateWrite.Kind.DERIVED : rule.kind;
    if (kind == StateWrite.Kind.EMPTY) {
      usesInput = !mayReset;
      return rule;
    }
    boolean isRepeated = own != null && Objects.equals(own.value, value);
    if (kind == StateWrite.Kind.FROM_INPUT || kind == StateWrite.Kind.CONSTANT && isRepeated) {
      return rule;
    }
    int entriesOfOneMap = 0;
    for (StateRead read : reads) {
      // A constant says only which way the function went, and what it read decided that.
      if (kind == StateWrite.Kind.CONSTANT
          ? !read.isCleared
          : rule == null || rules.flows(read.state, rule)) {
        sources.add(read);
        entriesOfOneMap += read.mapKey != null && read.state == state ? 1 : 0;
      }
      if (sources.size() > MOST_ENTRIES) {
        sources.clear();
        Optional.ofNullable(own).ifPresent(sources::add);
        caveat = Caveat.MANY_ENTRIES;
        return rule;
      }
    }
    boolean isCertain = rule != null && rule.isCertain && entriesOfOneMap <= 1;
    caveat = sources.isEmpty() || isCertain ? null : Caveat.MAY_HAVE_REPLACED;
    return rule;
  }
}
