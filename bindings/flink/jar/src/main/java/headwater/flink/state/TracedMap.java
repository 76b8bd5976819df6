package headwater.flink.state;

import java.util.Iterator;
import java.util.Map;
import java.util.function.Function;

/** What map state and broadcast state have in common. */
final class TracedMap {
  private final TracedState state;

  TracedMap(TracedState state) {
    this.state = state;
  }

  Object read(Object key, Object value) throws Exception {
    if (value != null) {
      state.observer.read(state, key, value);
    }
    return value;
  }

  boolean found(Object key, boolean isPresent) throws Exception {
    if (isPresent) {
      state.observer.read(state, key, null);
    }
    return isPresent;
  }

  void written(Map<Object, Object> entries) throws Exception {
    if (entries != null) {
      for (Map.Entry<Object, Object> entry : entries.entrySet()) {
        state.observer.written(state, entry.getKey(), entry.getValue());
      }
    }
  }

  void removed(Object key) throws Exception {
    state.shadow.remove(key);
    state.observer.removed(state, key);
  }

  Iterable<Map.Entry<Object, Object>> entries(Iterable<Map.Entry<Object, Object>> all) {
    return all == null ? null : () -> iterator(all.iterator());
  }

  Iterator<Map.Entry<Object, Object>> iterator(Iterator<Map.Entry<Object, Object>> all) {
    return viewed(
        all,
        entry -> {
          TracedState.unchecked(() -> state.observer.scanned(state, entry.getKey()));
          return new TracedEntry(entry);
        });
  }

  /** The keys, or the values. Each counts as a use of its entry. */
  Iterable<Object> parts(Iterable<Map.Entry<Object, Object>> all, boolean areKeys) {
    Function<Map.Entry<Object, Object>, Object> part =
        entry -> {
          Object value = areKeys ? null : entry.getValue();
          TracedState.unchecked(() -> state.observer.read(state, entry.getKey(), value));
          return areKeys ? entry.getKey() : value;
        };
    return all == null ? null : () -> viewed(all.iterator(), part);
  }

  private <T> Iterator<T> viewed(
      Iterator<Map.Entry<Object, Object>> all, Function<Map.Entry<Object, Object>, T> view) {
    return new Iterator<>() {
      private Object key;

      @Override
      public boolean hasNext() {
        return all.hasNext();
      }

      @Override
      public T next() {
        Map.Entry<Object, Object> entry = all.next();
        key = entry.getKey();
        return view.apply(entry);
      }

      @Override
      public void remove() {
        all.remove();
        TracedState.unchecked(() -> removed(key));
      }
    };
  }

  private final class TracedEntry implements Map.Entry<Object, Object> {
    private final Map.Entry<Object, Object> entry;
    private boolean isRead;

    TracedEntry(Map.Entry<Object, Object> entry) {
      this.entry = entry;
    }

    @Override
    public Object getKey() {
      return entry.getKey();
    }

    @Override
    public Object getValue() {
      Object value = entry.getValue();
      if (!isRead) {
        TracedState.unchecked(() -> state.observer.read(state, getKey(), value));
      }
      isRead = true;
      return value;
    }

    @Override
    public Object setValue(Object value) {
      Object old = entry.setValue(value);
      TracedState.unchecked(() -> state.observer.written(state, getKey(), value));
      return old;
    }

    // Jobs print entries and use them as keys, so these stay as Flink has them.

    @Override
    public boolean equals(Object other) {
      getValue();
      return entry.equals(other instanceof TracedEntry ? ((TracedEntry) other).entry : other);
    }

    @Override
    public int hashCode() {
      getValue();
      return entry.hashCode();
    }

    @Override
    public String toString() {
      getValue();
      return entry.toString();
    }
  }
}
