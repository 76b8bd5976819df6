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

  static final int LONGEST_VARINT = 10;
  // The top bit of each byte, which in a varint says that another follows.
  private static final long CONTINUED = 0x8080808080808080L;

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

  /**
   * Returns where it ends. It has no loop, whose length the CPU would have to guess, and may
   * overwrite {@link #LONGEST_VARINT} bytes, whatever its length.
   */
  static int setVarint(byte[] bytes, int at, long number) {
    if (number >>> 14 == 0) {
      // One or two bytes. Adding 0x3f80 carries into bit 14 if there are over 7 bits, and adding
      // the upper 7 bits to themselves moves them into the second byte.
      int small = (int) number;
      int hasSecond = small + 0x3f80 >>> 14;
      INT.set(bytes, at, small + (small & 0x3f80) | hasSecond << 7);
      return at + 1 + hasSecond;
    }
    // Spreads the low 56 bits over 8 bytes.
    long word = number & 0xfffffffL | (number & 0xfffffff0000000L) << 4;
    word = word & 0x00003fff00003fffL | (word & 0x0fffc0000fffc000L) << 2;
    word = word & 0x007f007f007f007fL | (word & 0x3f803f803f803f80L) << 1;
    if (number >>> 56 != 0) {
      LONG.set(bytes, at, word | CONTINUED);
      bytes[at + 8] = (byte) (number >>> 56);
      bytes[at + 9] = 1;
      return at + (number < 0 ? 10 : 9);
    }
    int last = 63 - Long.numberOfLeadingZeros(word) >>> 3;
    LONG.set(bytes, at, word | CONTINUED >>> 64 - 8 * last);
    return at + last + 1;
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
