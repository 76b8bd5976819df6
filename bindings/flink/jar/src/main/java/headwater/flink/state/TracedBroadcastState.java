package headwater.flink.state;

import java.util.Iterator;
import java.util.Map;
import org.apache.flink.api.common.state.BroadcastState;

/** A BroadcastState whose use is traced. */
final class TracedBroadcastState extends TracedState implements BroadcastState<Object, Object> {
  private final BroadcastState<Object, Object> original;
  private final TracedMap map = new TracedMap(this);

  @SuppressWarnings("unchecked")
  TracedBroadcastState(Parts parts) {
    super(parts);
    original = (BroadcastState<Object, Object>) parts.original;
  }

  @Override
  public Object get(Object key) throws Exception {
    return map.read(key, original.get(key));
  }

  @Override
  public void put(Object key, Object value) throws Exception {
    original.put(key, value);
    observer.written(this, key, value);
  }

  @Override
  public void putAll(Map<Object, Object> entries) throws Exception {
    original.putAll(entries);
    map.written(entries);
  }

  @Override
  public void remove(Object key) throws Exception {
    original.remove(key);
    map.removed(key);
  }

  @Override
  public boolean contains(Object key) throws Exception {
    return map.found(key, original.contains(key));
  }

  @Override
  public Iterable<Map.Entry<Object, Object>> entries() throws Exception {
    return map.entries(original.entries());
  }

  @Override
  public Iterable<Map.Entry<Object, Object>> immutableEntries() throws Exception {
    return map.entries(original.immutableEntries());
  }

  @Override
  public Iterator<Map.Entry<Object, Object>> iterator() throws Exception {
    return map.iterator(original.iterator());
  }
}
