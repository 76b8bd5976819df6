package headwater.flink.state;

import java.util.Arrays;

/**
 * Numbers the keys and namespaces of a state from 0. It is searched for every record, so it keeps
 * flat arrays, where a HashMap would have a pair and a node for each entry to fetch from memory.
 */
final class EntryNumbers {
  static final int ABSENT = -1;

  private int[] table = new int[16]; // a number plus 1, or 0; probed in order
  private Object[] names = new Object[table.length]; // each number's key, then its namespace
  private int count;

  int find(Object key, Object namespace) {
    return table[placeOf(key, namespace)] - 1;
  }

  /** Adds a pair that is absent. It must not change afterwards. */
  int add(Object key, Object namespace) {
    if (2 * count == names.length) {
      table = new int[2 * table.length];
      names = Arrays.copyOf(names, table.length);
      for (int number = 0; number < count; number++) {
        table[placeOf(key(number), namespace(number))] = number + 1;
      }
    }
    table[placeOf(key, namespace)] = count + 1;
    names[2 * count] = key;
    names[2 * count + 1] = namespace;
    count++;
    return count - 1;
  }

  Object key(int number) {
    return names[2 * number];
  }

  Object namespace(int number) {
    return names[2 * number + 1];
  }

  int count() {
    return count;
  }

  void clear() {
    Arrays.fill(table, 0);
    Arrays.fill(names, null);
    count = 0;
  }

  /** Its high bits are the well-mixed ones. */
  static int hashOf(Object key, Object namespace) {
    return (key.hashCode() + 0x632BE5AB * namespace.hashCode()) * 0x9E3779B9;
  }

  private int placeOf(Object key, Object namespace) {
    int mask = table.length - 1;
    int hash = hashOf(key, namespace);
    for (int place = hash >>> Integer.numberOfLeadingZeros(mask); ; place = place + 1 & mask) {
      int number = table[place] - 1;
      if (number == ABSENT || key.equals(key(number)) && namespace.equals(namespace(number))) {
        return place;
      }
    }
  }
}
