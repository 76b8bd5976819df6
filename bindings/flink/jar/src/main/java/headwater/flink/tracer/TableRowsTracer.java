package headwater.flink.tracer;

import headwater.flink.ancestry.Caveat;
import headwater.flink.ancestry.HeldInputs;
import headwater.flink.ancestry.Lineage;
import headwater.flink.ancestry.Nodes;
import headwater.flink.plan.Subtask;
import headwater.flink.state.TracedState;
import headwater.flink.util.ForwardingSerializer;
import headwater.flink.util.Internals;
import java.lang.reflect.Field;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.util.function.ThrowingConsumer;

/** For the joins, ranks, deduplication and sorts of Flink SQL. */
final class TableRowsTracer extends RowsTracer implements WindowBuffers.Listener {
  private static final Field LEFT = Internals.field(JoinedRowData.class, "row1");
  private static final Field RIGHT = Internals.field(JoinedRowData.class, "row2");

  private final boolean isJoin;
  private final WindowBuffers buffers;

  /** A join without a key holds equal rows once, with a count. Here each has its own ancestry. */
  private Map<Object, Deque<Nodes>> equalRows = new IdentityHashMap<>();

  private boolean isRetraction;

  TableRowsTracer(Subtask subtask, boolean isRank) {
    super(subtask, isRank);
    isJoin = subtask.plan.stream != null;
    buffers = new WindowBuffers(subtask, this, true);
  }

  @Override
  public boolean traces(StateDescriptor<?, ?> descriptor) {
    return true;
  }

  @Override
  Object rowIn(Object holder) {
    Object row = holder instanceof Tuple2 ? ((Tuple2<?, ?>) holder).f0 : holder;
    return row instanceof RowData ? row : null;
  }

  @Override
  public void beforeOpen(Object operator) {
    Internals.find(operator, "userFunction")
        .ifPresent(function -> traceCopies(function, "inputRowSer"));
  }

  @Override
  public void afterOpen(Object operator) {
    buffers.intercept(operator).ifPresent(combiner -> traceCopies(combiner, "recordSerializer"));
  }

  /** Ranks keep copies of rows, which they make with the serializer in this field. */
  private void traceCopies(Object owner, String field) {
    if (Internals.find(owner, field).isPresent()) {
      Internals.set(
          owner,
          field,
          new ForwardingSerializer<Object>(Internals.get(owner, field)) {
            @Override
            public Object copy(Object row) {
              Object copy = super.copy(row);
              index.add(copy, ancestryOf(row));
              return copy;
            }
          });
    }
  }

  @Override
  public Lineage bufferedInput() {
    return input;
  }

  @Override
  public void combine(
      Nodes ancestry,
      Iterator<RowData> rows,
      ThrowingConsumer<Iterator<RowData>, Exception> combiner)
      throws Exception {
    Object outerRecord = inputRecord;
    Lineage outer = input;
    Iterator<Nodes> each = ancestry.groups().iterator();
    combiner.accept(
        new Iterator<>() {
          @Override
          public boolean hasNext() {
            return rows.hasNext();
          }

          @Override
          public RowData next() {
            RowData row = rows.next();
            setInput(row, each.hasNext() ? each.next() : null);
            return row;
          }
        });
    index.clear();
    setInput(outerRecord, outer);
  }

  /** How many equal rows an entry stands for, or -1 if it is not of that kind. */
  private static int countOf(Object mapKey, Object value) {
    Object count = value instanceof Tuple2 ? ((Tuple2<?, ?>) value).f0 : value;
    return mapKey instanceof RowData && count instanceof Integer ? (Integer) count : -1;
  }

  @Override
  public void read(TracedState state, Object mapKey, Object value) throws Exception {
    int count = countOf(mapKey, value);
    if (count < 0) {
      super.read(state, mapKey, value);
    } else if (mapKey != inputRecord && !equalRows.containsKey(mapKey)) {
      equalRows.put(mapKey, copiesOf(state, mapKey, count));
    }
  }

  @Override
  public void written(TracedState state, Object mapKey, Object value) throws Exception {
    int count = countOf(mapKey, value);
    if (count < 0) {
      super.written(state, mapKey, value);
    } else if (mapKey == inputRecord) {
      Deque<Nodes> copies = copiesOf(state, mapKey, isRetraction ? count + 1 : count - 1);
      Nodes own = ancestryOf(mapKey);
      if (isRetraction) {
        copies.remove(copies.stream().filter(own::sameAs).findFirst().orElse(copies.getFirst()));
      } else {
        copies.add(own);
      }
      state.setEach(mapKey, new ArrayList<>(copies));
    } else if (state.hasTtl) {
      // An outer join has counted a match, which renews the entry.
      state.shadow.append(mapKey, Nodes.NONE, subtask.listCap);
    }
  }

  @Override
  public void beginRecord(StreamRecord<?> record) throws Exception {
    super.beginRecord(record);
    isRetraction = RowDataUtil.isRetractMsg((RowData) inputRecord);
  }

  private Deque<Nodes> copiesOf(TracedState state, Object row, int count) throws Exception {
    Deque<Nodes> copies = new ArrayDeque<>(count == 0 ? List.of() : state.ancestry(row).groups());
    while (copies.size() < count) {
      copies.addFirst(subtask.caveat(Caveat.BEFORE_HEADWATER));
    }
    return copies;
  }

  @Override
  public Lineage explain(StreamRecord<?> record, boolean isSideOutput) {
    Object row = record.getValue();
    parents.clear();
    if (row instanceof JoinedRowData && find(row) == null) {
      RowData left = Internals.get(row, LEFT);
      RowData right = Internals.get(row, RIGHT);
      boolean isPair = isJoin && !isPadding(left) && !isPadding(right);
      // Beside a ranked row is its rank.
      addPart(left, isPair);
      if (isJoin) {
        addPart(right, isPair);
      }
    } else {
      addPart(row, false);
    }
    return finish(parents, record);
  }

  private void addPart(Object row, boolean isPair) {
    Deque<Nodes> copies = equalRows.get(row);
    if (copies != null) {
      parents.add(copies.getFirst());
      // The join pairs the input with each of them in turn.
      if (isPair) {
        copies.add(copies.removeFirst());
      }
    } else if (!isPadding(row)) {
      parents.add(ancestryOf(row));
    }
  }

  /** The NULLs of an outer join. */
  private boolean isPadding(Object row) {
    return row instanceof GenericRowData
        && find(row) == null
        && IntStream.range(0, ((RowData) row).getArity()).allMatch(((RowData) row)::isNullAt);
  }

  @Override
  public void end() throws Exception {
    if (!equalRows.isEmpty()) {
      equalRows = new IdentityHashMap<>();
    }
    super.end();
  }

  @Override
  public void sweep(HeldInputs held) {
    super.sweep(held);
    buffers.sweep(held);
  }
}
