package headwater.flink.state;

import java.util.Iterator;
import java.util.Map;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.runtime.state.internal.InternalMapState;

/** A MapState whose use is traced. */
final class TracedMapState extends TracedKvState<Map<Object, Object>>
    implements InternalMapState<Object, Object, Object, Object> {
  private final MapState<Object, Object> original;
  private final TracedMap map = new TracedMap(this);

  @SuppressWarnings("unchecked")
  TracedMapState(Parts parts) {
    super(parts);
    original = (MapState<Object, Object>) parts.original;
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
  public Iterable<Object> keys() throws Exception {
    return map.parts(original.entries(), true);
  }

  @Override
  public Iterable<Object> values() throws Exception {
    return map.parts(original.entries(), false);
  }

  @Override
  public Iterator<Map.Entry<Object, Object>> iterator() throws Exception {
    Iterator<Map.Entry<Object, Object>> all = original.iterator();
    return all == null ? null : map.iterator(all);
  }

  @Override
  public boolean isEmpty() throws Exception {
    return original.isEmpty();
  }
}
