package headwater.flink.util;

import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/** A map by identity, whose entries go when their keys are no longer in use. */
public final class WeakIdentityMap<V> {
  private final ReferenceQueue<Object> collected = new ReferenceQueue<>();
  private final Map<Key, V> entries = new HashMap<>();

  private static final class Key extends WeakReference<Object> {
    private final int hash;

    Key(Object object, ReferenceQueue<Object> queue) {
      super(object, queue);
      hash = System.identityHashCode(object);
    }

    @Override
    public int hashCode() {
      return hash;
    }

    @Override
    public boolean equals(Object other) {
      return other == this || other instanceof Key && get() != null && get() == ((Key) other).get();
    }
  }

  public V get(Object key) {
    return entries.get(new Key(key, null));
  }

  public void put(Object key, V value) {
    dropCollected();
    entries.put(new Key(key, collected), value);
  }

  public Collection<V> values() {
    dropCollected();
    return entries.values();
  }

  private void dropCollected() {
    for (Object key = collected.poll(); key != null; key = collected.poll()) {
      entries.remove(key);
    }
  }
}
