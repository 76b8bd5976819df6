package headwater.flink.tracer;

import headwater.flink.ancestry.Caveat;
import headwater.flink.ancestry.Lineage;
import headwater.flink.ancestry.Nodes;
import headwater.flink.plan.Subtask;
import headwater.flink.state.TracedState;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.streaming.api.operators.InternalTimerService;
import org.apache.flink.streaming.api.windowing.windows.GlobalWindow;
import org.apache.flink.streaming.runtime.operators.windowing.EvictingWindowOperator;
import org.apache.flink.streaming.runtime.operators.windowing.WindowOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * For the windows of the DataStream API. To the window's function, the contents are the record in
 * hand. Its own state is traced as any function's is, and a trigger's state not at all.
 */
public final class WindowTracer extends FunctionTracer {
  // What Flink calls the state that holds the rows of a window, or their aggregate.
  private static final String CONTENTS = "window-contents";

  private final RowIndex index;
  private boolean hasEvictor;
  private boolean isJoin;

  // While the window's function runs.
  private boolean isFiring;
  private Object element;
  private Lineage ofElement;
  private List<?> rows;
  private Lineage pair;

  public WindowTracer(Subtask subtask) {
    super(subtask);
    index = new RowIndex(subtask, false);
  }

  @Override
  public void afterOpen(Object operator) {
    hasEvictor = operator instanceof EvictingWindowOperator;
    isJoin =
        WindowJoins.intercept(
            ((WindowOperator<?, ?, ?, ?, ?>) operator).getUserFunction(), this::join);
  }

  private void join(Object left, Object right) {
    pair = Nodes.union(List.of(index.of(left), index.of(right)));
  }

  @Override
  public InternalTimerService<Object> timers(
      InternalTimerService<Object> service, String name, TypeSerializer<?> namespaces) {
    return service;
  }

  @Override
  public boolean mostlyAppendsTo(StateDescriptor<?, ?> descriptor) {
    return CONTENTS.equals(descriptor.getName());
  }

  @Override
  public boolean keepsEachElement(TracedState state) {
    return !isContents(state) || hasEvictor || isJoin;
  }

  private static boolean isContents(TracedState state) {
    return CONTENTS.equals(state.name);
  }

  @Override
  public void added(TracedState state, Object value) throws Exception {
    if (!isContents(state)) {
      if (isFiring) {
        super.added(state, value);
      }
      return;
    }
    endFiring();
    if (hasEvictor || isJoin) {
      state.appendRow(input);
    } else {
      state.shadow.append(null, input, subtask.cap);
    }
  }

  @Override
  public void read(TracedState state, Object mapKey, Object value) throws Exception {
    if (!isContents(state)) {
      if (isFiring) {
        super.read(state, mapKey, value);
      }
      return;
    }
    endFiring();
    isFiring = true;
    element = inputRecord;
    ofElement = input;
    inputRecord = null;
    rows = state.isList ? (List<?>) value : null;
    input = state.ancestryOnDemand();
    if (hasEvictor || isJoin) {
      indexRows(state);
    } else if (ofElement != null && state.namespace() instanceof GlobalWindow) {
      // Unless it is now purged, this is a running total.
      Nodes contents = state.ancestry(null);
      input = contents;
      if (subtask.runningCap.isExceededBy(contents)) {
        state.shadow.append(null, Nodes.NONE, subtask.runningCap);
      }
    }
  }

  private void indexRows(TracedState state) throws Exception {
    List<Nodes> each = state.ancestryOfEach(null, rows.size());
    if (each == null) {
      each = Collections.nCopies(rows.size(), subtask.caveat(Caveat.BEFORE_HEADWATER));
    }
    int i = 0;
    for (Object row : rows) {
      Nodes ancestry = each.get(i++);
      index.add(row, ancestry);
      if (isJoin) {
        index.add(WindowJoins.sideOf(row), ancestry);
      }
    }
    if (hasEvictor) {
      // The evictor removes rows from this very list before the function runs.
      List<?> remaining = rows;
      input = out -> remaining.forEach(row -> index.of(row).appendTo(out));
    }
  }

  @Override
  public void written(TracedState state, Object mapKey, Object value) throws Exception {
    if (isContents(state)) {
      // An evictor writes back what it has left of the list, in new wrappers.
      state.setEach(null, rows.stream().map(index::of).collect(Collectors.toList()));
    } else if (isFiring) {
      super.written(state, mapKey, value);
    }
  }

  @Override
  public void scanned(TracedState state, Object mapKey) throws Exception {
    if (isFiring) {
      super.scanned(state, mapKey);
    }
  }

  @Override
  public Lineage explain(StreamRecord<?> record, boolean isSideOutput) {
    if (pair == null) {
      return super.explain(record, isSideOutput);
    }
    parents.clear().add(pair);
    reads.forEach(read -> parents.add(read.ancestry));
    return finish(parents, record);
  }

  @Override
  boolean isStep() {
    return isFiring;
  }

  @Override
  boolean hasSeveralRows() {
    return rows != null && rows.size() > 1 || super.hasSeveralRows();
  }

  private void endFiring() {
    if (isFiring) {
      keyChanged();
      isFiring = false;
      inputRecord = element;
      input = ofElement;
      rows = null;
      pair = null;
      index.clear();
    }
  }

  @Override
  public void end() throws Exception {
    endFiring();
    super.end();
  }
}
