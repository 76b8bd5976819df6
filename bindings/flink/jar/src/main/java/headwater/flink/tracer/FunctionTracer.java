package headwater.flink.tracer;

import headwater.flink.analysis.FunctionFacts;
import headwater.flink.ancestry.Caveat;
import headwater.flink.ancestry.HeldInputs;
import headwater.flink.ancestry.Lineage;
import headwater.flink.ancestry.Nodes;
import headwater.flink.ancestry.Parents;
import headwater.flink.ancestry.TaskContext;
import headwater.flink.plan.Subtask;
import headwater.flink.state.Attachment;
import headwater.flink.state.ShadowStore;
import headwater.flink.state.StateObserver;
import headwater.flink.state.TimerShadows;
import headwater.flink.state.TracedState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.apache.flink.api.common.state.MergingState;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.state.OperatorStateBackend;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.streaming.api.operators.InternalTimerService;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** For a user's function: a record comes from the one in hand, and from the state that was read. */
public class FunctionTracer extends Tracer implements StateObserver, TaskContext.Declarations {
  final StateReads reads = new StateReads();
  private final FunctionFacts facts;
  private final WriteRules rules;
  private final ShadowWriter writer;
  private final Parents causes;
  private final Map<String, TimerShadows> timers = new HashMap<>();
  private final Map<Object, Nodes> heldInFields = new WeakHashMap<>();
  private ShadowStore shadows;

  // Of the call in hand.
  private Nodes timerAncestry;
  private final List<Nodes> declared = new ArrayList<>();
  private TaskContext.Declarations outerDeclarations;
  private boolean isInCall;
  private boolean hasReadUntraced;
  boolean hasEmitted;

  public FunctionTracer(Subtask subtask) {
    super(subtask);
    facts = subtask.plan.facts;
    rules = new WriteRules(facts);
    writer = new ShadowWriter(subtask, reads, rules);
    causes = new Parents(subtask.cap);
  }

  @Override
  public void restore(OperatorStateBackend backend, Attachment attachment, ShadowStore store) {
    shadows = store;
  }

  @Override
  public void beforeOpen(Object operator) {
    rules.setOperator(operator);
  }

  @Override
  public InternalTimerService<Object> timers(
      InternalTimerService<Object> service, String name, TypeSerializer<?> namespaces)
      throws Exception {
    if (!(namespaces instanceof VoidNamespaceSerializer) || !facts.emitsInTimer) {
      return service;
    }
    if (!timers.containsKey(name)) {
      timers.put(name, new TimerShadows(service, name, shadows, this::cause, subtask.runningCap));
    }
    return timers.get(name);
  }

  @Override
  public void beginRecord(StreamRecord<?> record) throws Exception {
    super.beginRecord(record);
    begin();
  }

  @Override
  public void beginTimer(String service, boolean isEventTime, long time) throws Exception {
    super.beginTimer(service, isEventTime, time);
    begin();
    if (timers.containsKey(service)) {
      Nodes known = timers.get(service).take(isEventTime, time);
      timerAncestry = known != null ? known : subtask.caveat(Caveat.BEFORE_HEADWATER);
    }
  }

  private void begin() {
    isInCall = true;
    hasEmitted = false;
    hasReadUntraced = false;
    reads.clear();
    if (facts.declaresAncestry) {
      outerDeclarations = subtask.task.declarations;
      subtask.task.declarations = this;
    }
  }

  @Override
  public void end() throws Exception {
    keyChanged();
    isInCall = false;
    timerAncestry = null;
    if (facts.declaresAncestry) {
      declared.clear();
      subtask.task.declarations = outerDeclarations;
    }
    super.end();
  }

  @Override
  public void keyChanged() {
    if (!reads.isEmpty()) {
      capRunningEntries();
      reads.clear();
    }
  }

  // An entry that is cited each time that it grows costs the square of its length.
  private void capRunningEntries() {
    for (StateRead read : reads) {
      boolean isRunning =
          hasEmitted && read.isCurrent && (read.hasGrown || input != null && isAccumulator(read));
      if (isRunning
          && read.isOf(read.state, read.mapKey)
          && subtask.runningCap.isExceededBy(read.ancestry)) {
        TracedState.unchecked(
            () -> read.state.shadow.append(read.mapKey, Nodes.NONE, subtask.runningCap));
      }
    }
  }

  private static boolean isAccumulator(StateRead read) {
    return read.state instanceof MergingState && !read.state.isList;
  }

  @Override
  public Lineage explain(StreamRecord<?> record, boolean isSideOutput) {
    hasEmitted = true;
    if (!declared.isEmpty()) {
      parents.clear().add(Nodes.union(new ArrayList<>(declared)));
      declared.clear();
      return finish(parents, isSideOutput ? null : record);
    }
    addCauses(parents.clear());
    if (facts.emitsInLoop && hasSeveralRows()) {
      parents.add(subtask.caveat(Caveat.EMITS_IN_LOOP));
    }
    return finish(parents, isSideOutput || !isStep() ? null : record);
  }

  boolean isStep() {
    return !reads.isEmpty();
  }

  boolean hasSeveralRows() {
    int rows = 0;
    for (StateRead read : reads) {
      rows += read.elements != null ? read.elements.size() : read.mapKey != null ? 1 : 0;
    }
    return rows > 1;
  }

  private Parents addCauses(Parents into) {
    boolean hasScanned = false;
    for (StateRead read : reads) {
      into.add(read.ancestry.isEmpty() ? null : read.ancestry);
      hasScanned |= read.isOnlyScanned;
    }
    // A timer that reads no state speaks for the records that set it.
    into.add(input != null || !into.isEmpty() ? input : timerAncestry);
    if (into.isEmpty() && !reads.isEmpty()) {
      into.add(Nodes.NONE);
    }
    return into.add(hasScanned ? subtask.caveat(Caveat.SCANNED) : null)
        .add(
            hasReadUntraced || !isInCall
                ? subtask.caveat(isInCall ? Caveat.UNTRACED_STATE : Caveat.NO_RECORD)
                : null);
  }

  /** Of a timer or an entry that is being set. */
  private Lineage cause() {
    if (input != null) {
      return input;
    }
    return timerAncestry != null && reads.isEmpty() ? timerAncestry : addCauses(causes.clear());
  }

  // ---- State

  @Override
  public boolean traces(StateDescriptor<?, ?> descriptor) {
    return true;
  }

  @Override
  public void read(TracedState state, Object mapKey, Object value) throws Exception {
    StateRead read = note(state, mapKey);
    read.isOnlyScanned = false;
    read.value = value;
    if (state.isList && read.elements == null) {
      read.elements = new ArrayList<>((List<?>) value);
      read.each = state.ancestryOfEach(null, read.elements.size());
      read.ancestry = state.ancestry(null);
      if (read.each == null) {
        // The job has changed Flink's list in place, or began it without us.
        boolean hasTooMany = read.ancestry.groups().size() > read.elements.size();
        Caveat doubt = hasTooMany ? Caveat.MAY_HAVE_REPLACED : Caveat.BEFORE_HEADWATER;
        read.ancestry = Nodes.union(List.of(read.ancestry, subtask.caveat(doubt)));
      }
    }
  }

  @Override
  public void scanned(TracedState state, Object mapKey) throws Exception {
    if (reads.find(state, mapKey) == null) {
      note(state, mapKey).isOnlyScanned = true;
    }
  }

  private StateRead note(TracedState state, Object mapKey) throws Exception {
    if (!isInCall) {
      reads.clear();
    }
    StateRead read = reads.find(state, mapKey);
    return read != null ? read : reads.add(new StateRead(state, mapKey, state.ancestry(mapKey)));
  }

  @Override
  public void written(TracedState state, Object mapKey, Object value) throws Exception {
    if (state.isList) {
      writer.writeList(state, (List<?>) value, inputRecord, inputOfWrite());
    } else {
      writer.write(state, mapKey, value, inputOfWrite());
    }
  }

  @Override
  public void added(TracedState state, Object element) throws Exception {
    writer.add(state, element, inputOfWrite());
  }

  private Lineage inputOfWrite() {
    if (!isInCall) {
      return subtask.caveat(Caveat.NO_RECORD);
    }
    if (!declared.isEmpty()) {
      return Nodes.union(new ArrayList<>(declared));
    }
    Lineage cause = input != null ? input : reads.isEmpty() ? timerAncestry : null;
    return cause != null ? cause : Nodes.NONE;
  }

  @Override
  public void removed(TracedState state, Object mapKey) {
    reads.noteReplaced(state, mapKey, true);
  }

  @Override
  public void cleared(TracedState state) {
    if (!reads.isEmpty()) {
      reads.noteCleared(state);
    }
  }

  @Override
  public void readUntraced() {
    hasReadUntraced = true;
  }

  // ---- What a function says itself

  @Override
  public Nodes current() {
    return addCauses(causes.clear()).keep();
  }

  @Override
  public void used(Nodes ancestry) {
    declared.add(ancestry);
  }

  @Override
  public void heldBy(Object holder, Nodes ancestry) {
    heldInFields.put(holder, ancestry);
  }

  @Override
  public void sweep(HeldInputs held) {
    heldInFields.values().forEach(held::add);
  }
}
