package headwater.flink.tracer;

import headwater.flink.state.TracedState;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** What a function has read from state during the call in hand. */
final class StateReads implements Iterable<StateRead> {
  // A scan of a large map must not cost its square. An entry that is missed only counts twice.
  private static final int MOST_SEARCHED = 16;

  private final List<StateRead> all = new ArrayList<>();

  /** Null if the entry has not been read, or has been replaced since. */
  StateRead find(TracedState state, Object mapKey) {
    for (int i = all.size() - 1; i >= Math.max(0, all.size() - MOST_SEARCHED); i--) {
      if (all.get(i).isCurrent && all.get(i).isOf(state, mapKey)) {
        return all.get(i);
      }
    }
    return null;
  }

  StateRead add(StateRead read) {
    all.add(read);
    return read;
  }

  void noteReplaced(TracedState state, Object mapKey, boolean isCleared) {
    for (StateRead read = find(state, mapKey); read != null; read = find(state, mapKey)) {
      read.isCurrent = false;
      read.isCleared = isCleared;
    }
  }

  void noteCleared(TracedState state) {
    for (StateRead read : all) {
      if (read.isOf(state, read.mapKey)) {
        read.isCurrent = false;
        read.isCleared = true;
      }
    }
  }

  boolean isEmpty() {
    return all.isEmpty();
  }

  void clear() {
    all.clear();
  }

  @Override
  public Iterator<StateRead> iterator() {
    return all.iterator();
  }
}
