package headwater.flink.tracer;

import headwater.flink.ancestry.Caveat;
import headwater.flink.ancestry.HeldInputs;
import headwater.flink.ancestry.Lineage;
import headwater.flink.ancestry.Nodes;
import headwater.flink.plan.Subtask;
import headwater.flink.state.StateObserver;
import headwater.flink.state.TracedState;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * For an operator of Flink's that keeps rows in state, and emits them alone or put together. Each
 * row has its own ancestry, and is known by its object when it comes out again.
 */
public abstract class RowsTracer extends Tracer implements StateObserver {
  final RowIndex index;
  private Nodes keptInput;

  RowsTracer(Subtask subtask, boolean cachesRows) {
    super(subtask);
    index = new RowIndex(subtask, cachesRows);
  }

  /** The row inside something that state holds, or null if it holds none. */
  abstract Object rowIn(Object holder);

  /** Null if the row is not known. */
  final Nodes find(Object row) {
    Nodes known = index.find(row);
    if (row != inputRecord || input == null) {
      return known;
    }
    if (keptInput == null) {
      keptInput = input.keep();
    }
    return known == null ? keptInput : index.either(known, keptInput);
  }

  final Nodes ancestryOf(Object row) {
    Nodes found = find(row);
    return found != null ? found : subtask.caveat(Caveat.UNKNOWN_ROW);
  }

  final void setInput(Object record, Lineage lineage) {
    inputRecord = record;
    input = lineage;
    keptInput = null;
  }

  @Override
  public void end() throws Exception {
    index.clear();
    keptInput = null;
    super.end();
  }

  private List<?> holdersIn(Object value) {
    List<?> holders = value instanceof List ? (List<?>) value : Collections.singletonList(value);
    return holders.isEmpty() || rowIn(holders.get(0)) == null ? List.of() : holders;
  }

  @Override
  public void read(TracedState state, Object mapKey, Object value) throws Exception {
    List<?> holders = holdersIn(value);
    if (holders.isEmpty()) {
      return;
    }
    List<Nodes> each = state.ancestryOfEach(mapKey, holders.size());
    int i = 0;
    for (Object holder : holders) {
      Nodes ancestry = each != null ? each.get(i++) : subtask.caveat(Caveat.BEFORE_HEADWATER);
      index.add(rowIn(holder), ancestry);
      if (holder != rowIn(holder)) {
        index.add(holder, ancestry);
      }
    }
  }

  @Override
  public void written(TracedState state, Object mapKey, Object value) throws Exception {
    List<Nodes> each = new ArrayList<>();
    for (Object holder : holdersIn(value)) {
      Nodes known = holder == rowIn(holder) ? null : index.find(holder);
      each.add(known != null ? known : ancestryOf(rowIn(holder)));
    }
    if (!each.isEmpty()) {
      state.setEach(mapKey, each);
    } else if (value instanceof List) {
      state.shadow.remove(mapKey);
    }
  }

  @Override
  public void added(TracedState state, Object element) throws Exception {
    state.appendRow(ancestryOf(rowIn(element)));
  }

  @Override
  public void sweep(HeldInputs held) {
    index.sweep(held);
  }
}
