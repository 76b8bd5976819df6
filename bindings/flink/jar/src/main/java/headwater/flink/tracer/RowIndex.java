package headwater.flink.tracer;

import headwater.flink.ancestry.Caveat;
import headwater.flink.ancestry.HeldInputs;
import headwater.flink.ancestry.Nodes;
import headwater.flink.plan.Subtask;
import headwater.flink.util.WeakIdentityMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/** The ancestry of rows that an operator has in hand, by the identity of their objects. */
final class RowIndex {
  private final Subtask subtask;
  private final WeakIdentityMap<Nodes> lasting;
  private Map<Object, Nodes> passing = new IdentityHashMap<>();

  /** With `lasts`, a row is known for as long as the operator keeps it, as in a cache. */
  RowIndex(Subtask subtask, boolean lasts) {
    this.subtask = subtask;
    lasting = lasts ? new WeakIdentityMap<>() : null;
  }

  void add(Object row, Nodes ancestry) {
    if (lasting != null) {
      lasting.put(row, ancestry);
    } else {
      passing.merge(row, ancestry, this::either);
    }
  }

  /** For one object that stands for two rows, as a small Integer may. */
  Nodes either(Nodes one, Nodes other) {
    return one.sameAs(other)
        ? one
        : Nodes.union(List.of(one, other, subtask.caveat(Caveat.EQUAL_ROWS)));
  }

  /** Null if the row is not known. */
  Nodes find(Object row) {
    return lasting != null ? lasting.get(row) : passing.get(row);
  }

  Nodes of(Object row) {
    Nodes found = find(row);
    return found != null ? found : subtask.caveat(Caveat.UNKNOWN_ROW);
  }

  /** Ends a call. Emptying a table that has grown would take as long for each later one. */
  void clear() {
    if (passing.size() > 16) {
      passing = new IdentityHashMap<>();
    } else if (!passing.isEmpty()) {
      passing.clear();
    }
  }

  void sweep(HeldInputs held) {
    if (lasting != null) {
      lasting.values().forEach(held::add);
    }
  }
}
