package headwater.flink.state;

import headwater.flink.ancestry.Caveat;
import headwater.flink.ancestry.Lineage;
import headwater.flink.ancestry.Nodes;
import headwater.flink.plan.Subtask;
import java.util.List;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.runtime.state.internal.InternalKvState;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.function.RunnableWithException;

/** One of the job's states, which tells an observer how it is used. */
public abstract class TracedState implements State {
  /** Interned, so that comparing it with a constant is quick. */
  public final String name;

  public final Shadow shadow;
  public final boolean isList;
  public final boolean hasTtl;

  final StateObserver observer;
  private final State original;
  private final boolean renewsOnRead;
  private final Subtask subtask;
  private Object namespace;

  /** What each kind of state is made from. */
  static final class Parts {
    StateDescriptor<?, ?> descriptor;
    State original;
    Shadow shadow;
    StateObserver observer;
    Subtask subtask;
    boolean wasAttachedLate;
  }

  TracedState(Parts parts) {
    StateTtlConfig ttl = parts.descriptor.getTtlConfig();
    name = parts.descriptor.getName().intern();
    shadow = parts.shadow;
    isList = parts.descriptor instanceof ListStateDescriptor;
    hasTtl = ttl.isEnabled();
    renewsOnRead = hasTtl && ttl.getUpdateType() == StateTtlConfig.UpdateType.OnReadAndWrite;
    observer = parts.observer;
    original = parts.original;
    subtask = parts.subtask;
  }

  public final Object namespace() {
    return namespace;
  }

  /** Only for keyed state. */
  @SuppressWarnings("unchecked")
  public final void setCurrentNamespace(Object value) {
    namespace = value;
    ((InternalKvState<?, Object, ?>) original).setCurrentNamespace(value);
    shadow.setNamespace(value);
  }

  /** The ancestry of an entry that exists. */
  public final Nodes ancestry(Object mapKey) throws Exception {
    Nodes nodes = shadow.get(mapKey);
    if (nodes == null) {
      return subtask.caveat(Caveat.BEFORE_HEADWATER);
    }
    if (renewsOnRead) {
      shadow.set(mapKey, nodes, subtask.listCap);
    }
    return nodes;
  }

  /** As {@link #ancestry}, but looked up when it is first needed, which must be before a change. */
  public final Lineage ancestryOnDemand() {
    Nodes[] found = {null};
    return out -> {
      if (found[0] == null) {
        unchecked(() -> found[0] = ancestry(null));
      }
      found[0].appendTo(out);
    };
  }

  /** For an entry that has a group for each of `count` rows. Null if they do not match. */
  public final List<Nodes> ancestryOfEach(Object mapKey, int count) throws Exception {
    List<Nodes> groups = ancestry(mapKey).groups();
    if (isList && hasTtl && groups.size() > count) {
      // The elements of a list expire one by one, oldest first.
      groups = groups.subList(groups.size() - count, groups.size());
      setEach(mapKey, groups);
    }
    return groups.size() == count ? groups : null;
  }

  public final void setEach(Object mapKey, List<? extends Lineage> rows) throws Exception {
    shadow.set(mapKey, out -> rows.forEach(out::appendGroup), subtask.listCap);
  }

  public final void appendRow(Lineage row) throws Exception {
    shadow.append(null, out -> out.appendGroup(row), subtask.listCap);
  }

  @Override
  public final void clear() {
    original.clear();
    unchecked(shadow::clear);
    observer.cleared(this);
  }

  /** For the methods of Flink's interfaces that may throw no checked exception. */
  public static void unchecked(RunnableWithException work) {
    try {
      work.run();
    } catch (Exception e) {
      ExceptionUtils.rethrow(e);
    }
  }
}
