package headwater.flink.ancestry;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** The bytes of ancestry. docs/flink-internals.md describes them; checkpoints store them. */
final class NodeFormat {
  static final int INPUT = 1;
  static final int STEP = 2;
  static final int CAVEAT = 3;
  static final int GROUP = 4;

  // Offsets from the start of a node.
  static final int BODY = 4;
  static final int INPUT_TIME = 8;
  static final int INPUT_PARTITION = 16;
  static final int STEP_ID = 20;
  static final int STEP_CELLS_SIZE = 28;
  static final int STEP_CELLS = 32;
  static final int GROUP_NODES = 8;

  static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private NodeFormat() {}

  static int intAt(byte[] bytes, int at) {
    return (int) INT.get(bytes, at);
  }

  static long longAt(byte[] bytes, int at) {
    return (long) LONG.get(bytes, at);
  }

  static long varintAt(byte[] bytes, int at) {
    long number = 0;
    for (int i = 0; ; i++) {
      number |= (bytes[at + i] & 0x7fL) << 7 * i;
      if (bytes[at + i] >= 0) {
        return number;
      }
    }
  }

  static int afterVarint(byte[] bytes, int at) {
    int last = at;
    while (bytes[last] < 0) {
      last++;
    }
    return last + 1;
  }

  static int tag(byte[] bytes, int node) {
    return bytes[node] & 7;
  }

  static int end(byte[] bytes, int node) {
    return node + BODY + (intAt(bytes, node) >>> 3);
  }

  /** What a node counts towards a cap: its inputs and caveats, repeats included. */
  static int weight(byte[] bytes, int node) {
    int tag = tag(bytes, node);
    return tag == STEP || tag == GROUP ? intAt(bytes, node + BODY) : 1;
  }

  /** Where a node's own nodes start. They run to its end. */
  static int children(byte[] bytes, int node) {
    switch (tag(bytes, node)) {
      case STEP:
        return node + STEP_CELLS + intAt(bytes, node + STEP_CELLS_SIZE);
      case GROUP:
        return node + GROUP_NODES;
      default:
        return end(bytes, node);
    }
  }
}
