package headwater.flink.tracer;

import headwater.flink.ancestry.Caveat;
import headwater.flink.ancestry.HeldInputs;
import headwater.flink.ancestry.Lineage;
import headwater.flink.ancestry.NodeBuffer;
import headwater.flink.ancestry.Nodes;
import headwater.flink.plan.Subtask;
import headwater.flink.util.Internals;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.runtime.operators.aggregate.window.buffers.WindowBuffer;
import org.apache.flink.table.runtime.operators.window.tvf.combines.RecordsCombiner;
import org.apache.flink.table.runtime.util.WindowKey;
import org.apache.flink.util.function.ThrowingConsumer;

/**
 * Flink SQL's window operators gather rows in managed memory, and put them into state only now and
 * then. This keeps their ancestry meanwhile. Flink empties the buffer before each checkpoint.
 */
final class WindowBuffers {
  /** The tracer of the operator that has the buffer. */
  interface Listener {
    Lineage bufferedInput();

    /** Calls `combiner` with the buffered rows of one key and window. */
    void combine(
        Nodes ancestry,
        Iterator<RowData> rows,
        ThrowingConsumer<Iterator<RowData>, Exception> combiner)
        throws Exception;
  }

  private final Subtask subtask;
  private final Listener listener;
  private final boolean keepsEachRow;
  private final Map<Tuple2<RowData, Long>, NodeBuffer> waiting = new HashMap<>();

  WindowBuffers(Subtask subtask, Listener listener, boolean keepsEachRow) {
    this.subtask = subtask;
    this.listener = listener;
    this.keepsEachRow = keepsEachRow;
  }

  /** Returns the buffer's own combiner, or nothing if the operator has no buffer. */
  Optional<Object> intercept(Object operator) {
    Object owner = Internals.find(operator, "windowProcessor").orElse(operator);
    WindowBuffer buffer = (WindowBuffer) Internals.find(owner, "windowBuffer").orElse(null);
    if (buffer == null) {
      return Optional.empty();
    }
    RecordsCombiner combiner = Internals.get(buffer, "combineFunction");
    Internals.set(buffer, "combineFunction", new TracedCombiner(combiner));
    Internals.set(owner, "windowBuffer", new TracedBuffer(buffer));
    return Optional.of(combiner);
  }

  void sweep(HeldInputs held) {
    waiting.values().forEach(buffer -> held.add(buffer.view()));
  }

  private final class TracedBuffer implements WindowBuffer {
    private final WindowBuffer buffer;

    TracedBuffer(WindowBuffer buffer) {
      this.buffer = buffer;
    }

    @Override
    public void addElement(RowData key, long window, RowData row) throws Exception {
      // First, as a full buffer is emptied before it takes the row.
      buffer.addElement(key, window, row);
      NodeBuffer ancestry = waiting.get(Tuple2.of(key, window));
      if (ancestry == null) {
        ancestry = new NodeBuffer();
        waiting.put(Tuple2.of(((BinaryRowData) key).copy(), window), ancestry);
      }
      if (keepsEachRow) {
        ancestry.appendGroup(listener.bufferedInput());
      } else {
        listener.bufferedInput().appendTo(ancestry);
        subtask.cap.apply(ancestry);
      }
    }

    @Override
    public void advanceProgress(long progress) throws Exception {
      buffer.advanceProgress(progress);
    }

    @Override
    public void flush() throws Exception {
      buffer.flush();
    }

    @Override
    public void close() throws Exception {
      buffer.close();
    }
  }

  private final class TracedCombiner implements RecordsCombiner {
    private final RecordsCombiner combiner;

    TracedCombiner(RecordsCombiner combiner) {
      this.combiner = combiner;
    }

    @Override
    public void combine(WindowKey key, Iterator<RowData> rows) throws Exception {
      NodeBuffer ancestry = waiting.remove(Tuple2.of(key.getKey(), key.getWindow()));
      listener.combine(
          ancestry != null ? ancestry.view() : subtask.caveat(Caveat.UNKNOWN_ROW),
          rows,
          traced -> combiner.combine(key, traced));
    }

    @Override
    public void close() throws Exception {
      combiner.close();
    }
  }
}
