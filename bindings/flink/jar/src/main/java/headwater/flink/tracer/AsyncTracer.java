package headwater.flink.tracer;

import headwater.flink.ancestry.HeldInputs;
import headwater.flink.ancestry.Lineage;
import headwater.flink.ancestry.Nodes;
import headwater.flink.plan.Subtask;
import headwater.flink.state.Attachment;
import headwater.flink.state.ShadowStore;
import headwater.flink.util.Interceptor;
import headwater.flink.util.Internals;
import java.io.IOException;
import java.util.AbstractCollection;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.runtime.state.OperatorStateBackend;
import org.apache.flink.streaming.api.operators.async.queue.StreamElementQueue;
import org.apache.flink.streaming.runtime.streamrecord.StreamElement;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** For async I/O: a record's ancestry waits with it in the operator's queue. */
final class AsyncTracer extends Tracer {
  private final Map<StreamElement, Nodes> queued = new IdentityHashMap<>();
  private QueuedAncestry saved;
  private StreamElementQueue<Object> queue;
  private Nodes emitting;

  AsyncTracer(Subtask subtask) {
    super(subtask);
  }

  @Override
  public void restore(OperatorStateBackend backend, Attachment attachment, ShadowStore shadows)
      throws Exception {
    saved = new QueuedAncestry(subtask, backend, attachment);
  }

  // On opening, the operator puts its restored records through the queue again.
  @Override
  public void beforeOpen(Object operator) throws Exception {
    saved.setSerializer(Internals.get(operator, "inStreamElementSerializer"));
    queue = Internals.get(operator, "queue");
    Internals.set(
        operator,
        "queue",
        Interceptor.around(
            queue,
            (method, arguments, call) -> {
              Object result = call.proceed();
              return method.equals("tryPut")
                  ? put((StreamElement) arguments[0], (Optional<?>) result)
                  : result;
            }));
  }

  @Override
  public void afterOpen(Object operator) {
    saved.forgetRestored();
  }

  private Optional<?> put(StreamElement element, Optional<?> future) throws IOException {
    if (future.isEmpty() || !element.isRecord()) {
      return future;
    }
    Nodes ancestry = input != null ? input.keep() : saved.takeRestored(element);
    queued.put(element, ancestry);
    return Optional.of(
        Interceptor.around(
            future.get(),
            (method, arguments, call) -> {
              if (method.equals("complete")) {
                arguments[0] = new Results((Collection<?>) arguments[0], element, ancestry);
              }
              return call.proceed();
            }));
  }

  /** The queue goes through a record's results once, as it emits them. */
  private final class Results extends AbstractCollection<Object> {
    private final Collection<?> results;
    private final StreamElement element;
    private final Nodes ancestry;

    Results(Collection<?> results, StreamElement element, Nodes ancestry) {
      this.results = Objects.requireNonNull(results);
      this.element = element;
      this.ancestry = ancestry;
    }

    @Override
    public Iterator<Object> iterator() {
      emitting = ancestry;
      queued.remove(element, ancestry);
      return Collections.<Object>unmodifiableCollection(results).iterator();
    }

    @Override
    public int size() {
      return results.size();
    }
  }

  @Override
  public Lineage explain(StreamRecord<?> record, boolean isSideOutput) {
    return finish(parents.clear().add(emitting), null);
  }

  @Override
  public void snapshot() throws Exception {
    saved.save(queue.values(), queued);
  }

  @Override
  public void sweep(HeldInputs held) {
    queued.values().forEach(held::add);
  }
}
