package headwater.flink.state;

import java.util.List;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.runtime.state.internal.InternalListState;
import org.apache.flink.util.CollectionUtil;

/** A keyed ListState whose use is traced. */
final class TracedListState extends TracedMergingState<List<Object>, Iterable<Object>>
    implements InternalListState<Object, Object, Object> {
  private final ListState<Object> original;

  @SuppressWarnings("unchecked")
  TracedListState(Parts parts) {
    super(parts);
    original = (ListState<Object>) parts.original;
  }

  /** Gives Flink's own list, which jobs cast and change. Only state with a TTL has none. */
  @Override
  public Iterable<Object> get() throws Exception {
    Iterable<Object> elements = original.get();
    if (elements == null) {
      return null;
    }
    List<Object> list =
        elements instanceof List
            ? (List<Object>) elements
            : CollectionUtil.iterableToList(elements);
    if (!list.isEmpty()) {
      observer.read(this, null, list);
    }
    return list;
  }

  @Override
  public void update(List<Object> elements) throws Exception {
    original.update(elements);
    if (elements.isEmpty()) {
      clear();
    } else {
      observer.written(this, null, elements);
    }
  }

  @Override
  public void addAll(List<Object> elements) throws Exception {
    original.addAll(elements);
    for (Object element : elements) {
      observer.added(this, element);
    }
  }
}
