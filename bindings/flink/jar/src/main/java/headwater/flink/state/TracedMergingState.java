package headwater.flink.state;

import headwater.flink.ancestry.Caveat;
import headwater.flink.ancestry.Nodes;
import headwater.flink.plan.Subtask;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.apache.flink.runtime.state.internal.InternalAggregatingState;
import org.apache.flink.runtime.state.internal.InternalMergingState;
import org.apache.flink.runtime.state.internal.InternalReducingState;

/** A list, reducing or aggregating state whose use is traced. */
abstract class TracedMergingState<S, O> extends TracedKvState<S>
    implements InternalMergingState<Object, Object, Object, S, O> {
  private final InternalMergingState<Object, Object, Object, S, O> original;
  private final Subtask subtask;
  private final boolean wasAttachedLate;
  private final boolean isMostlyAppendedTo;

  /** A ReducingState. */
  static final class Reducing extends TracedMergingState<Object, Object>
      implements InternalReducingState<Object, Object, Object> {
    Reducing(Parts parts) {
      super(parts);
    }
  }

  /** An AggregatingState. */
  static final class Aggregating extends TracedMergingState<Object, Object>
      implements InternalAggregatingState<Object, Object, Object, Object, Object> {
    Aggregating(Parts parts) {
      super(parts);
    }
  }

  @SuppressWarnings("unchecked")
  TracedMergingState(Parts parts) {
    super(parts);
    original = (InternalMergingState<Object, Object, Object, S, O>) parts.original;
    subtask = parts.subtask;
    wasAttachedLate = parts.wasAttachedLate;
    isMostlyAppendedTo = observer.mostlyAppendsTo(parts.descriptor);
  }

  @Override
  public O get() throws Exception {
    O value = original.get();
    // An aggregate's result may be null although it has inputs.
    if (value != null || original.getInternal() != null) {
      observer.read(this, null, value);
    }
    return value;
  }

  @Override
  public void add(Object element) throws Exception {
    if (wasAttachedLate || hasTtl) {
      reconcile();
    }
    if (isMostlyAppendedTo) {
      // Flink sets the window's timer next. With nothing between the two, the CPU can wait for the
      // cache misses of both at once.
      observer.added(this, element);
      original.add(element);
    } else {
      original.add(element);
      observer.added(this, element);
    }
  }

  /** An entry may be older than its shadow, or have expired before it. */
  private void reconcile() throws Exception {
    if (hasTtl && !isList && original.getInternal() == null) {
      shadow.clear();
    } else if (wasAttachedLate && shadow.get(null) == null && original.getInternal() != null) {
      shadow.set(null, subtask.caveat(Caveat.BEFORE_HEADWATER), subtask.cap);
    }
  }

  @Override
  public S getInternal() throws Exception {
    S value = original.getInternal();
    if (value != null) {
      observer.read(this, null, value);
    }
    return value;
  }

  @Override
  public void updateInternal(S value) throws Exception {
    original.updateInternal(value);
    observer.written(this, null, value);
  }

  // Flink appends the sources to the target in their order, as is done here.
  @Override
  public void mergeNamespaces(Object target, Collection<Object> sources) throws Exception {
    if (sources == null || sources.isEmpty()) {
      return;
    }
    Object before = namespace();
    List<Nodes> moved = new ArrayList<>();
    for (Object source : sources) {
      setCurrentNamespace(source);
      reconcile();
      Optional.ofNullable(shadow.get(null)).ifPresent(moved::add);
      shadow.clear();
    }
    setCurrentNamespace(target);
    reconcile();
    for (Nodes nodes : moved) {
      shadow.append(
          null, nodes, isList && observer.keepsEachElement(this) ? subtask.listCap : subtask.cap);
    }
    original.mergeNamespaces(target, sources);
    setCurrentNamespace(before == null ? target : before);
  }
}
